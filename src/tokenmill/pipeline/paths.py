"""Paths within a project, relative to its root. `stages` has the output directories."""

from pathlib import Path

PARAMS = Path("params.yaml")
REPORT = Path("results/report.html")
LOGS = Path("logs")
#: The resolved dump dates and catalog queries, and the hash of each download. It belongs in git.
SOURCES_LOCK = Path("sources.lock")
#: Partial downloads, and a hard link to each complete one, which survives a change of sources.
DOWNLOADS = Path("data/downloads")
#: One file per stage, with a hash of the dependencies that DVC cannot watch.
KEYS = Path("data/keys")
#: The destination of files that are found among a stage's outputs but that no job wrote.
SET_ASIDE = Path("data/set-aside")

#: Unversioned state that no output depends on: hash caches, locks and trigger files.
STATE = Path(".snakemake/tokenmill")
#: One file per running or failed job, with the error message to print if the run fails.
FAILURES = STATE / "failures"
#: The shards and checkpoints of unfinished proxy models.
PROXY_WORK = STATE / "proxy"
#: The outputs of the user's rules, for the commands that do not parse the Snakefile.
RULE_OUTPUTS = STATE / "rule-outputs.json"
#: The partition count of the run in progress. A cluster node parses the Snakefile again, by which
#: time downloads and the user's rules may have changed the estimated size of the corpus.
PARTITIONS = STATE / "partitions.json"

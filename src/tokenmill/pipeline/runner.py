"""`tokenmill run`: Snakemake in a subprocess, with less output and a summary at the end."""

import re
import shutil
import subprocess
import sys
from collections.abc import Sequence

from tokenmill.pipeline.arguments import parse_arguments
from tokenmill.pipeline.hash_cache import read_json
from tokenmill.pipeline.paths import FAILURES, REPORT
from tokenmill.pipeline.stages import STAGES

#: With only these options, the jobs' own messages replace Snakemake's.
QUIET_OPTIONS = {"-R", "--forcerun", "-F", "--forceall", "-c", "--cores", "-C", "--config"}
MIN_FREE_BYTES = 1 << 20
#: Notices that only `--quiet all` suppresses, which would hide the errors too.
_NOTICE = re.compile(
    rb"Using (workflow specific profile|shell)|Assuming unrestricted|Building DAG|Select jobs"
    rb"|Execute \d+ jobs|Conda environments: ignored|Complete log|Elapsed time"
)


def run_snakemake(arguments: Sequence[str]) -> None:
    """Run Snakemake with `arguments`. If it fails, exit with the failed jobs' error messages."""
    command = [sys.executable, "-P", "-m", "snakemake", *arguments]
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    if is_quiet := flags <= QUIET_OPTIONS:
        command += ["--quiet", "rules", "progress", "host"]
    with subprocess.Popen(command, stderr=subprocess.PIPE if is_quiet else None) as process:
        try:
            for line in process.stderr or ():
                if not _NOTICE.match(line):
                    sys.stderr.buffer.write(line)
                    sys.stderr.flush()
            process.wait()
        except KeyboardInterrupt:  # Snakemake got SIGINT too, and reports its jobs as failed
            process.communicate()
            sys.exit("interrupted; run again to continue")
    if process.returncode:
        sys.exit("\n".join(_collect_errors()) or process.returncode)
    options = parse_arguments(arguments)
    rule_names = (*STAGES, "keys", "proxy")
    targets = {word for word in options.remainder if word in rule_names or "/" in word}
    if not options.is_read_only and REPORT.exists() and (not targets or "report" in targets):
        print(f"Report: {REPORT.absolute()}")


def _collect_errors() -> list[str]:
    if shutil.disk_usage(".").free < MIN_FREE_BYTES:  # then no job could record its error
        return ["error: the disk is full; free some space and run again"]
    messages = [read_json(path).get("message") for path in sorted(FAILURES.glob("[!.]*"))]
    shutil.rmtree(FAILURES, ignore_errors=True)
    return list(dict.fromkeys(filter(None, messages)))

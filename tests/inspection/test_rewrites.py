"""The counts of repairs and masking in `inspect` and in a command's summary."""

from support import run_tokenmill, write_documents

from tokenmill.cli.output import print_stats
from tokenmill.documents.stats import StageStats

KINDS = [f"kind_of_personal_data_{letter}" for letter in "abcd"]


def test_every_kind_is_listed_with_its_count(tmp_path, capsys):
    write_documents(tmp_path / "data/extracted/web", ["Hola"])
    stats = StageStats.load(directory := write_documents(tmp_path / "data/filtered/web", ["Hola"]))
    stats.notes["repairs"].update(entity=2, mojibake=1200)
    stats.notes["masked"].update(KINDS)
    stats.save(directory)
    print_stats(stats)
    outputs = [run_tokenmill("inspect", path).stdout for path in (tmp_path / "data", directory)]
    for output in [*outputs, capsys.readouterr().out]:
        assert "mojibake 1,200, entity 2" in output
        assert all(f"{kind} 1" in output for kind in KINDS)

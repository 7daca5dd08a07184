"""The optional columns `kind`, `metadata` and `quality` in every corpus stage."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from prose import SpanishGenerator
from support import load_documents, run_tokenmill, write_documents

from tokenmill.documents.schema import Document

OPTIONAL_COLUMNS = ["kind", "metadata", "quality"]


@pytest.mark.slow
def test_parts_with_and_without_optional_columns_mix_in_every_stage(tmp_path):
    generator = SpanishGenerator()
    expected = {"new": ("gutenberg", '{"año": 1}', 0.5), "old": (None, None, None)}
    for source, values in expected.items():
        columns = dict(zip(OPTIONAL_COLUMNS, values, strict=True))
        documents = [
            Document(f"{source}:{i}", source, "a", "", generator.make_text(), **columns)
            for i in range(20)
        ]
        write_documents(tmp_path / "extract" / source, documents)
    path = tmp_path / "extract/old/part-00000.parquet"
    pq.write_table(pq.read_table(path).drop_columns(OPTIONAL_COLUMNS), path)

    for stage, *options in (["filter", "--language", "any"], ["dedup"], ["split"]):
        result = run_tokenmill(stage, "extract", "-o", stage, *options, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        actual = {(d.source, d[-3:]) for d in load_documents(tmp_path / stage)}
        assert actual == set(expected.items()), stage


def test_unrelated_columns_with_optional_names_are_ignored(tmp_path):
    columns = {name: [name] for name in Document._fields[:5]}
    table = pa.table(columns | {"metadata": [{"a": 1}], "quality": ["high"]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert load_documents(tmp_path) == [Document(*columns)]

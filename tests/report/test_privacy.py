import json

import pytest

from tokenmill.report.examples import find_cleaning_example
from tokenmill.report.inputs import Extraction, Provenance, RawFile
from tokenmill.report.privacy import mask_file_names
from tokenmill.sources.web.extract import extract_web
from tokenmill.sources.web.settings import WebSettings

PROSE = "El molino abre los sábados por la mañana, y la visita dura cerca de una hora. " * 4


def find_examples(path, content):
    path.write_text(content)
    output_directory, settings = path.with_name("documents"), WebSettings()
    extract_web([path], output_directory, settings, worker_count=1)
    return list(find_cleaning_example(Extraction(output_directory, [path], settings), ("es",)))


def test_raw_example_skips_documents_with_personal_data(tmp_path):
    records = [{"text": f"&#97;na&#64;uva.es {PROSE * 2}"}, {"text": PROSE, "title": "612345678"}]
    lines = map(json.dumps, [*records, {"text": "Sin datos."}])
    [example] = find_examples(tmp_path / "a.jsonl", "\n".join(lines))
    assert example.document.text == "Sin datos."


@pytest.mark.parametrize(
    ("address", "example_count"), [("ana@uva.es", 1), ("ana<b>@</b>uva.es", 0)]
)
def test_raw_page_is_masked_or_omitted(tmp_path, address, example_count):
    body = f"<nav>{address}</nav><article><p>{PROSE}</p></article>"
    examples = find_examples(
        tmp_path / "a.html", f"<!DOCTYPE html><html><body>{body}</body></html>"
    )
    assert len(examples) == example_count
    assert "uva" not in str(examples)


def test_file_names_of_masked_sources_are_masked():
    files = [RawFile(source, "chat +34 612 345 678.txt", 1, "0") for source in ("notes", "books")]
    masked = mask_file_names(Provenance({}, {}, files), {"notes": ("es",)})
    assert [file.origin for file in masked.files] == ["chat +1 202-555-0100.txt", files[1].origin]

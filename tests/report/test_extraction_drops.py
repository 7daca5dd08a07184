"""Incomplete sentences and unreadable archive members, in the report, `inspect` and `dropped`."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from wiki_support import build_dump_xml

from tokenmill.cli import app
from tokenmill.report.build import build_report

PARAMS = """
sources:
  wiki: {kind: wikipedia, paths: [dump.xml]}
  books: {kind: gutenberg, paths: [books.zip]}
"""


def invoke_cli(command_line):
    return CliRunner(catch_exceptions=False).invoke(app, command_line).output


@pytest.fixture(autouse=True)
def extracted_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tokenmill.sources.gutenberg.reader.MAX_BOOK_BYTES", 1000)
    Path("Snakefile").touch()
    Path("params.yaml").write_text(PARAMS)
    page = "Es un faro. Tiene {{#property:P1}} peldaños."
    Path("dump.xml").write_text(build_dump_xml({"Faro": page}))
    with zipfile.ZipFile("books.zip", "w") as archive:
        archive.writestr("cuento.txt", "Había una vez un faro.")
        archive.writestr("enorme.txt", "a" * 1001)
        archive.writestr("foto.txt", b"\x89PNG\r\n\x1a\n" + bytes(40))
    invoke_cli("extract wikipedia dump.xml --source wiki -o data/extracted/wiki -j1")
    invoke_cli("extract gutenberg books.zip --source books -o data/extracted/books -j1")


@pytest.mark.slow
def test_report_shows_examples_and_warns_about_unreadable_books(pipeline_run, tmp_path):
    inputs = pipeline_run.report_inputs
    extracted = [*inputs.dataset.extracted, *Path("data/extracted").iterdir()]
    inputs = replace(inputs, dataset=replace(inputs.dataset, extracted=extracted))
    build_report(inputs, pipeline_run.provenance, tmp_path, worker_count=1)
    page = (tmp_path / "report.html").read_text()
    assert re.search(r"with binary or too large content: \S*enorme\S*, \S*foto", page)
    examples = dict(re.findall(r'<article [^>]*reason="(\w+)">(.*?)</article>', page, re.S))
    assert "a passage of 17 B" in examples["incomplete_sentence"]
    assert "Tiene  peldaños." in examples["incomplete_sentence"]
    assert "enorme" in examples["too_large"]
    assert "foto" in examples["not_text"]


@pytest.mark.slow
def test_inspect_and_dropped_show_an_incomplete_sentence():
    assert re.search(r"− incomplete_sentence +17 B +Tiene peldaños\.", invoke_cli("inspect Faro"))
    expected = "a passage (17 bytes) as incomplete_sentence\n  > Tiene peldaños."
    assert expected in invoke_cli("dropped --reason incomplete_sentence")


@pytest.mark.parametrize(("title", "reason"), [("enorme", "too_large"), ("foto", "not_text")])
@pytest.mark.slow
def test_inspect_and_dropped_show_an_unreadable_book(title, reason):
    output = invoke_cli(f"dropped --reason {reason}")
    assert title in output
    assert output.endswith(f"dropped the document as {reason}\n")
    output = invoke_cli(["inspect", output.split()[0]])
    assert output.endswith(f"\nextract   dropped as {reason}\n")
    assert "\nraw " not in output
    assert "unreadable books: 2" in invoke_cli("inspect data/extracted")

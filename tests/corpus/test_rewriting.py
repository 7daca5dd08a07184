"""Repair and masking as parts of the filter stage."""

import json

import pytest
from support import load_documents, run_tokenmill, write_documents

from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.documents.reader import read_drops
from tokenmill.documents.schema import Document, make_maskable_id

DAMAGED = "Ã\x81lvaro lleg&oacute; ayer al pueblo, y se le escribe a alvaro@uva.es por la tarde."
REPAIRED = "Álvaro llegó ayer al pueblo, y se le escribe a alvaro@uva.es por la tarde."
MASKED = REPAIRED.replace("alvaro@uva.es", "user@example.com")
PROSE = "Estas son las lluvias que se midieron en la estación durante el invierno."


def make_document(text, kind="text", **fields):
    defaults = {"id": "s:a.txt#1:0123abcd", "source": "s", "origin": "a.txt", "title": ""}
    return Document(**defaults | fields, text=text, kind=kind)


def run_filter(directory, documents, **settings):
    source = write_documents(directory / "input", documents)
    stats = filter_documents([source], directory / "output", FilterSettings(**settings))
    return load_documents(directory / "output"), stats


def test_only_web_and_text_are_rewritten_by_default(tmp_path):
    kinds = ["gutenberg", "web", None, "text", "wikipedia"]
    documents, stats = run_filter(tmp_path, [make_document(DAMAGED, kind) for kind in kinds])
    unchanged = DAMAGED.replace("\x81", "")
    assert [d.text for d in documents] == [unchanged, MASKED, unchanged, MASKED, unchanged]
    assert [d.kind for d in documents] == kinds
    assert stats.notes["repairs"] == {"entities": 2, "mojibake": 2}
    assert stats.notes["masked"] == {"email": 2}


@pytest.mark.parametrize(
    ("kind", "flags", "expected"),
    [
        ("text", [], MASKED),
        ("text", ["--no-mask"], REPAIRED),
        ("gutenberg", ["--repair"], REPAIRED),
        ("gutenberg", ["--repair", "--mask"], MASKED),
    ],
)
@pytest.mark.slow
def test_switches_override_the_kind(tmp_path, kind, flags, expected):
    source = write_documents(tmp_path / "input", [make_document(DAMAGED, kind)])
    result = run_tokenmill("filter", source, "-o", tmp_path / "output", *flags)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("masked: email 1") == (expected == MASKED)
    assert [document.text for document in load_documents(tmp_path / "output")] == [expected]


def test_every_column_is_masked(tmp_path):
    metadata = {"phone": 45678901, "bytes": 612345679, "ana@uva.es": ["a\n+34 612 345 678", 0.5]}
    document = make_document(
        f"{PROSE} Tel. 985 12 34 56",
        id="s:chat +34 612 345 678.txt#1:1234567a",
        origin="chat +34 612 345 678.txt",
        title="DNI 12345678Z",
        author="Ana <ana&#64;uva.es>",
        url="http://83.44.196.93/u/985123456?n=612345670",
        metadata=json.dumps(metadata),
    )
    [masked], _ = run_filter(tmp_path, [document])
    phone = "+1 202-555-0100"
    assert (masked.id, masked.origin) == (f"s:chat {phone}.txt#1:1234567a", f"chat {phone}.txt")
    assert (masked.title, masked.author) == ("DNI 00000000X", "Ana <user@example.com>")
    assert masked.url == f"http://192.0.2.1/u/{phone}?n=612345670"
    expected = {"phone": phone, "bytes": 612345679, "user@example.com": [f"a\n{phone}", 0.5]}
    assert json.loads(masked.metadata) == expected


@pytest.mark.parametrize("kind", ["text", "gutenberg"])
def test_escape_sequences_leave_no_residue(tmp_path, kind):
    link = "\x1b]8;;https://example.org/\x1b\\la guía\x1b]8;;\x07"
    template = f"{PROSE} {PROSE}\n```\n{{}}Error{{}}[31m\n```\n{PROSE} Lee {{}}."
    text = template.format("\x1b[1;31m", "\x1b(B\x1b[m\x1b[2K", link)
    [document], _ = run_filter(tmp_path, [make_document(text, kind)])
    assert document.text == template.format("", "", "la guía")


def test_escape_sequence_does_not_hide_an_item_in_a_program(tmp_path):
    program = "total_de_lluvia = sumar(lluvias_del_invierno)\n" * 12
    text = f"{program}\x1b[1m612345678\x1b[0m"
    [document], stats = run_filter(tmp_path, [make_document(text)], languages=("es", "en"))
    assert document.text == f"{program}+1 202-555-0100"
    assert stats.notes["repairs"] == {"escape_sequences": 2}


def test_drop_record_has_the_masked_text(tmp_path):
    run_filter(tmp_path, [make_document("Soy ana@uva.es", title="+34 612 345 678")])
    [drop] = read_drops(tmp_path / "output")
    assert (drop.title, drop.text) == ("+1 202-555-0100", "Soy user@example.com")


def test_id_does_not_depend_on_the_characters_of_an_item():
    first, second, third = (
        make_maskable_id("s", "a#1", f"Llama al {number}.")
        for number in (612345678, 985123456, 112)
    )
    assert first == second != third


@pytest.mark.parametrize("row_format", ["| {} | {} |", "{},{}", "{}\t{}", "  {}   {}"])
def test_prose_with_table_of_figures_is_kept_whole(tmp_path, row_format):
    rows = [row_format.format(1900 + index, f"{index * 7.31:.2f}") for index in range(120)]
    table = "\n".join([row_format.format("anualidad_hidrologica", "precipitacion_en_mm"), *rows])
    text = f"# Lluvias\n\n{PROSE}\n\n{table}\n"
    documents, stats = run_filter(tmp_path, [make_document(text), make_document("\n".join(rows))])
    assert [document.text for document in documents] == [text]
    assert stats.total.dropped["not_text"].documents == 1


def test_prose_with_large_base64_image_is_kept_without_it(tmp_path):
    text = f"{PROSE}\n\n![mapa](data:image/png;base64,{'iVBORw0KGg7o' * 5000})\n"
    documents, _ = run_filter(tmp_path, [make_document(text)])
    assert [document.text for document in documents] == [f"{PROSE}\n"]

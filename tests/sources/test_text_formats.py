"""Format detection, tables, and the fields that a record passes to its document."""

import bz2
import csv
import datetime
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree

from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.documents.text_input.tables import read_inputs
from tokenmill.errors import TokenmillError
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.text import extract

TEXTS = ["El niño subió al faro; llovía.", 'Dijo: "ya voy", y calló.\n\nDespués, nada.']
JSON_LINES = "".join(json.dumps({"body": text}, ensure_ascii=False) + "\n" for text in TEXTS)


def extract_file(tmp_path, name, data, **settings):
    """Extract one file, and check that `train` and `shard` would read the same documents."""
    path, settings = tmp_path / name, TextSettings(**settings)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    extract.extract_text([path], tmp_path / "out", settings)
    documents = load_documents(tmp_path / "out")
    tables = read_inputs([path], settings, ["id", "text"])
    rows = [row for table in tables for row in table.to_pylist() if row["text"].strip()]
    assert rows == [{"id": document.id, "text": document.text} for document in documents]
    return documents


def format_csv(rows, **options):
    csv.writer(buffer := io.StringIO(), **options).writerows(rows)
    return buffer.getvalue()


def serialize_table(table, file_format):
    buffer = io.BytesIO()
    if file_format == "parquet":
        pq.write_table(table, buffer)
    else:
        with getattr(pa.ipc, f"new_{file_format}")(buffer, table.schema) as writer:
            writer.write_table(table)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["wiki_00", "download.php", "a.txt", "a.csv"])
def test_json_lines_are_detected_by_content(tmp_path, name, encoding):
    documents = extract_file(tmp_path, name, JSON_LINES.encode(encoding), field="body")
    assert [document.text for document in documents] == TEXTS


def test_directory_search_selects_json_lines_without_suffix(tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/wiki_00").write_text(JSON_LINES)
    (tmp_path / "raw/wiki_01.bz2").write_bytes(bz2.compress(JSON_LINES.encode()))
    (tmp_path / "raw/LICENSE").write_text("Todos los derechos reservados.")
    extract.extract_text([tmp_path / "raw"], tmp_path / "out", TextSettings(field="body"))
    assert [document.text for document in load_documents(tmp_path / "out")] == TEXTS * 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", '<p align="center">Logo</p>\n\nUna página empieza con <html>.'),
        ("a.txt", '{"text": "a"}\nAsí se escribe un registro.'),
        ("a.txt", "text,image\nand sound"),
        ("notes", "Text, images and sound\nare covered here."),
        ("notes", "Verde, que te quiero\nverde, el viento\ny, luego, el mar"),
        ("notes", "\tPrimer párrafo.\n\tSegundo párrafo.\n\tTercero."),
        ("notes", "山高月小,水落石出。\n风过松林,夜色渐凉。"),
        ("notes", "Mide 1,5 m\ny pesa 2,5 kg.\nEs grande.\nEs caro."),
        ("notes", "PAR1 es un receptor. WARC/1.0 es un formato."),
    ],
)
def test_prose_that_resembles_another_format_is_plain_text(tmp_path, name, text):
    assert [document.text for document in extract_file(tmp_path, name, text)] == [text]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.html", "<p>Hola</p>", "is HTML; read it with `extract web`"),
        ("a.txt", "<!-- x -->\n<!DOCTYPE html><p>Hola", "is HTML"),
        ("a.jsonl", "<html lang=es>404".encode("utf-16"), "is HTML"),
        ("a", "WARC/1.0\r\nWARC-Type: conversion", "is a WARC or WET file"),
        ("a.txt", r"{\rtf1\ansi Hola}", "is an RTF file"),
        ("a.pdf", "%PDF-1.4\n1 0 obj", "is a PDF file"),
        ("a.docx", "PK", "is a .docx file"),
        ("a", '<?xml version="1.0"?><TEI>', "is an XML file"),
        ("wiki_00", '<doc id="7" url="u" title="A">', "is wikiextractor's"),
        ("a", '[\n {"text": "a"}]', "line 1 is not a JSON object"),
        ("a.csv", "id;body\n1;a", "the header has no field 'text', only 'id', 'body'"),
        ("export", 'id,body\n1,"Uno, dos.\nTres."\n', "is a table whose header has no field"),
        ("export.dat", "Informe\n\nid;body\n1;Uno\n2;Dos", "is a table .* only 'id', 'body'"),
        ("export", "id\tbody\r\n1\tUno.\r\n".encode("utf-16"), "is a table .* `format: plain`"),
        ("export", "id, body\n1, Uno.\n2, Dos.", "is a table .* only 'id', 'body'"),
        ("export", "1|Llovía.\n2|Después, nada.", "is a table"),
        ("a.csv", "type,body\ntext,a\ntext,b", "the header has no field 'text'"),
        ("a.csv", "text,Text\na,b", "the header has two columns named 'text'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,uno, dos', "the row at line 4 is invalid .it has 3"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "the row at line 3 is invalid"),
        ("a.arrow", "ARROW1\0\0", "damaged, or not an Arrow file"),
        ("a.arrow", serialize_table(pa.table({"text": TEXTS}), "stream")[:-30], "damaged"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_other_formats_and_invalid_tables_are_rejected(tmp_path, name, data, message):
    with pytest.raises(TokenmillError, match=f"{name}: {message}"):
        extract_file(tmp_path, name, data)


def test_format_setting_overrides_detection(tmp_path):
    assert extract_file(tmp_path, "a.html", "<html>", format="plain")[0].text == "<html>"


@pytest.mark.parametrize(("utf8_count", "legacy_count"), [(1, 3), (5, 500), (500, 5)])
def test_mixed_encodings_error_names_the_first_invalid_line(tmp_path, utf8_count, legacy_count):
    line = '{"text": "Su aspiración"}\n'
    data = line.encode() * utf8_count + line.encode("cp1252") * legacy_count
    with pytest.raises(TokenmillError, match=f"line {utf8_count + 1} is not UTF-8"):
        extract_file(tmp_path, "a.jsonl", data)


def test_other_fields_become_attribution_and_metadata(tmp_path):
    metadata = {"id": 7, "date": "2020-01-02", "score": 0.5, "tags": {"a": ["ñ"]}}
    records = [
        {"text": "a", "license": ["CC-BY-NC"], "author": ["Ana", "Luz"], "x": None, **metadata},
        {"text": "b", "license": {"id": 1}, "score": float("nan"), "x": "\ud83d"},
        {"text": "c", "metadata": {"url": "https://example.org/"}},
    ]
    first, second, third = extract_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, records)))
    assert (first.kind, first.license, first.author) == ("text", "CC-BY-NC", "Ana; Luz")
    assert json.loads(first.metadata) == metadata
    assert json.loads(second.metadata) == {"license": {"id": 1}, "score": None, "x": "\ufffd"}
    assert third.url == "https://example.org/"


@pytest.mark.parametrize("text_type", [pa.string(), pa.large_string(), pa.string_view()])
@pytest.mark.parametrize("file_format", ["parquet", "stream", "file"])
def test_columnar_files_are_detected_and_keep_their_fields(tmp_path, file_format, text_type):
    columns = {
        "date": [datetime.date(2020, 1, 2), None, None],
        "text": pa.array([*TEXTS, None], text_type),
        "license": pa.array([["CC0"], None, None], pa.list_(text_type)),
        "image": [{"bytes": b"\xff"}] * 3,
    }
    documents = extract_file(tmp_path, "data", serialize_table(pa.table(columns), file_format))
    assert [(d.text, d.license, d.metadata) for d in documents] == [
        (TEXTS[0], "CC0", '{"date": "2020-01-02"}'),
        (TEXTS[1], None, None),
    ]


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding", "preamble"),
    [
        ("a.csv", ",", "utf-8-sig", ""),
        ("a.csv", ";", "cp1252", "sep=;\r\n"),
        ("a.csv", ";", "utf-8", "Text;;;\r\n;;;\r\n"),
        ("a.tsv", "\t", "utf-8", "\r\n"),
        ("a.txt", "\t", "utf-16", ""),
        ("export", ",", "utf-8", ""),
    ],
)
def test_spreadsheet_exports_are_read(tmp_path, name, delimiter, encoding, preamble):
    header = ["Nº", "Title", "TEXT ", ""]
    rows = [header, ["007", "Faro", TEXTS[0], ""], [""] * 4, header, ["", "", TEXTS[1]]]
    data = (preamble + format_csv(rows, delimiter=delimiter)).encode(encoding)
    assert [(d.title, d.text, d.metadata) for d in extract_file(tmp_path, name, data)] == [
        ("Faro", TEXTS[0], '{"Nº": "007"}'),
        ("", TEXTS[1], None),
    ]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('id\ttext\n1\t"Ya voy\n2\ty calló"\n', ['"Ya voy', 'y calló"']),
        ("text\nuno, dos; tres\n", ["uno, dos; tres"]),
        ('id, text\n1, "uno, dos"\n', ["uno, dos"]),
    ],
    ids=["unquoted TSV", "one column", "space after delimiter"],
)
def test_hand_written_tables_are_read(tmp_path, data, expected):
    assert [document.text for document in extract_file(tmp_path, "a.csv", data)] == expected


def test_table_with_spaces_after_delimiters_is_read_without_suffix(tmp_path):
    documents = extract_file(tmp_path, "export", "id, text\n1, Uno.\n2, Dos.\n")
    assert [document.text for document in documents] == ["Uno.", "Dos."]


@given(st.lists(st.text('añ ,;\t|"\n'), max_size=6), st.sampled_from(",;\t|"))
def test_csv_writer_output_round_trips(tmp_path, texts, delimiter):
    data = format_csv([("id", "text"), *enumerate(texts)], delimiter=delimiter)
    actual = [document.text for document in extract_file(tmp_path, "a.csv", data)]
    assert actual == [text for text in texts if text.strip()]


def test_archive_member_without_text_column_is_counted_as_skipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "uno")
        archive.writestr("index.csv", "file,year\na.txt,1900")
    stats = extract.extract_text([tmp_path / "a.zip"], tmp_path / "out", TextSettings())
    assert (stats.total.kept.documents, stats.notes["skipped_archive_members"]) == (1, {".csv": 1})


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "parquet", "stream"])
def test_one_large_file_is_divided_among_workers(tmp_path, monkeypatch, file_format):
    for module in ("blocks", "columnar", "delimited"):
        monkeypatch.setattr(f"tokenmill.documents.text_input.{module}.CHUNK_BYTES", 2000)
    monkeypatch.setattr("tokenmill.sources.records.PART_BYTES", 4000)
    texts = [f"{index} {TEXTS[1]}" for index in range(500)]
    if file_format == "jsonl":
        data = "\n\n".join(json.dumps({"text": text}) for text in texts)
    elif file_format == "csv":
        data = format_csv([("id", "text"), *enumerate(texts)])
    else:
        data = serialize_table(pa.table({"text": texts}), file_format)
    documents = extract_file(tmp_path, "data", data)
    assert [document.text for document in documents] == texts
    assert documents[-1].id.startswith("text:data#500:")
    assert len(list((tmp_path / "out").glob("part-*"))) > 3
    extract.extract_text([tmp_path / "data"], tmp_path / "1", TextSettings(), worker_count=1)
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "out")
    raw_texts = read_raw_texts([tmp_path / "data"], TextSettings(), documents[::99])
    assert raw_texts == {document.id: document.text for document in documents[::99]}

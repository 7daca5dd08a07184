import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.documents.reader import read_drops
from tokenmill.documents.schema import DOCUMENT_SCHEMA
from tokenmill.documents.text_input import blocks
from tokenmill.documents.text_input.decompression import InputStream
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.documents.text_input.tables import read_inputs
from tokenmill.errors import TokenmillError
from tokenmill.sources.text.extract import extract_text

TEXT = "El niño subió al faro.\n\n\n  ¿Qué vio desde allí?  Cigüeñas y un añil “sin fin”.\n"
RECORDS = [{"text": TEXT, "title": "Faro", "url": "https://example.org/1"}, {"text": "Año\r\nuevo"}]


def format_json_lines(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


def extract_file(tmp_path, name, data, **settings):
    (tmp_path / name).write_bytes(data)
    extract_text([tmp_path / name], tmp_path / "out", TextSettings(**settings))
    return load_documents(tmp_path / "out")


def create_stream(text):
    return InputStream(io.BytesIO(text.encode()), "a.txt", lambda: None)


def stream_rows(paths, columns=("text",), worker_count=None, **settings):
    tables = list(read_inputs(paths, TextSettings(**settings), columns, worker_count=worker_count))
    assert all(table.schema == pa.schema(map(DOCUMENT_SCHEMA.field, columns)) for table in tables)
    return [tuple(row.values()) for table in tables for row in table.to_pylist()]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_round_trips_in_any_encoding_and_newline_style(tmp_path, encoding, line_end):
    [document] = extract_file(tmp_path, "Faro.TXT", TEXT.replace("\n", line_end).encode(encoding))
    assert (document.text, document.title, document.origin) == (TEXT, "Faro", "Faro.TXT")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("niño", "latin-1"),
        (
            "Ganó la regata —con viento del norte—, la copa —tras dos intentos— y la liga —ayer—.",
            "cp1252",
        ),
        ("plain words\n" * 40_000 + TEXT, "cp1252"),
        ("Вечером старик поднялся на маяк и долго смотрел на море.\n", "cp1251"),
        ("傍晚的时候，老人登上灯塔，久久地望着远处的大海。\n", "gb18030"),
    ],
    ids=["one word", "em dashes", "late accents", "Russian", "Chinese"],
)
def test_legacy_encodings_are_detected(tmp_path, text, encoding):
    assert extract_file(tmp_path, "a.txt", text.encode(encoding))[0].text == text


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_encoding_is_detected_from_non_ascii_lines(tmp_path, line_end):
    english = "In the evening the old man climbed the lighthouse and watched the sea.\n"
    text = english * 2000 + "傍晚的時候，老人登上燈塔，久久地望著遠處的大海。\n" * 2
    data = text.replace("\n", line_end).encode("big5")
    assert extract_file(tmp_path, "a.txt", data)[0].text == text


def test_encoding_setting_overrides_detection(tmp_path):
    assert extract_file(tmp_path, "a.txt", b"ni\xf1o", encoding="latin2")[0].text == "nińo"
    with pytest.raises(TokenmillError, match="encoding: 'klingon'"):
        TextSettings(encoding="klingon")


@pytest.mark.parametrize("suffix", ["", ".gz", ".ZST"])
def test_json_lines_records_are_read(tmp_path, suffix):
    data = (
        "\ufeff" + format_json_lines(RECORDS, ensure_ascii=False).replace("\n", "\r\n\r\n")
    ).encode()
    if suffix:  # two members, as `cat` makes them
        codec = "gzip" if suffix == ".gz" else "zstd"
        data = b"".join(pa.compress(half, codec, asbytes=True) for half in (data[:20], data[20:]))
    first, second = extract_file(tmp_path, f"a.jsonl{suffix}", data)
    assert (first.text, first.title, first.url) == (TEXT, "Faro", "https://example.org/1")
    assert (second.text, second.title, second.url) == ("Año\r\nuevo", "", None)
    assert first.id != second.id


def test_irregular_records_are_converted_or_dropped(tmp_path):
    records = [{"body": "uno \ud83d", "title": 1984, "text": 7}, {"body": None}, {}, {"body": " "}]
    [document] = extract_file(
        tmp_path, "a.jsonl", format_json_lines(records).encode(), field="body"
    )
    assert (document.text, document.title) == ("uno \ufffd", "1984")
    assert [drop.reason for drop in read_drops(tmp_path / "out")] == ["empty"] * 3


@pytest.mark.parametrize(
    "data_type",
    [pa.string(), pa.large_string(), pa.binary(), pa.dictionary(pa.int32(), pa.string())],
)
def test_parquet_text_column_types_are_read(tmp_path, data_type):
    table = pa.table(
        {"body": pa.array([TEXT, None], data_type), "title": [1, 2], "author": [["a"], []]}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    stats = extract_text([tmp_path / "a.parquet"], tmp_path / "out", TextSettings(field="body"))
    assert [(d.text, d.title) for d in load_documents(tmp_path / "out")] == [(TEXT, "1")]
    assert stats.total.read.documents == 2


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n\n{"text": "b', "line 3 is not one whole JSON object"),
        ("a.jsonl", b'{"body": "a"}\n', "line 1 has no field 'text', only 'body'"),
        ("a.jsonl", b'{"text": ["a"]}\n', "line 1: the field 'text' is not a string"),
        ("a.jsonl", b'{"text": "a", "x": ' + b"[" * 500_000, "line 1 is not one whole JSON"),
        ("a.json", b'[{"text": "a"}]', "line 1 is not a JSON object"),
        ("a.txt", TEXT.encode() + b"\xff", "line 5 is not UTF-8"),
        ("a.txt", TEXT.encode("utf-16")[:-1], "is not utf-16 throughout"),
        ("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-12], "is damaged or truncated"),
        (
            "a.txt.zst",
            pa.compress(TEXT.encode(), "zstd", asbytes=True)[:-9],
            "is damaged or truncated",
        ),
        ("a.parquet", b"PAR1", "damaged, or not a Parquet file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_input_error_names_file_and_cause(tmp_path, name, data, message):
    with pytest.raises(TokenmillError, match=f"{name}: {message}"):
        extract_file(tmp_path, name, data)
    assert not (tmp_path / "out").exists()
    with pytest.raises(TokenmillError, match=f"{name}: {message}"):
        stream_rows([tmp_path / name])


def test_long_file_is_split_at_paragraph_boundaries(tmp_path):
    text = "".join(f"Párrafo {n},\nde dos líneas.\n\n\n" for n in range(400))
    documents = extract_file(tmp_path, "a.txt", text.encode(), max_document_bytes=1000)
    assert "".join(document.text for document in documents) == text
    assert all(d.text.startswith("Párrafo") and len(d.text.encode()) <= 1000 for d in documents)
    assert len({document.id for document in documents}) == len(documents) > 10


@given(st.text("añ語😀 \n\r", max_size=200), st.integers(8, 40), st.integers(8, 40))
def test_blocks_concatenate_to_text_for_any_chunk_size(text, chunk, limit):
    expected = "\n".join(line.rstrip("\r") for line in (text + "$").split("\n"))[:-1]
    expected = expected.replace("\r", "\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "CHUNK_BYTES", chunk)
        paragraph_blocks = list(blocks.read_paragraphs(create_stream(text), None, limit))
        line_blocks = list(blocks.read_lines(create_stream(text), None))
    assert "".join(block.decode() for block in paragraph_blocks) == expected
    assert max(map(len, paragraph_blocks)) <= limit
    assert b"".join(line_blocks).decode() == expected
    assert all(block.endswith(b"\n") for block in line_blocks[:-1])


@pytest.fixture
def raw_directory(tmp_path):
    (tmp_path / "raw/deep").mkdir(parents=True)
    (tmp_path / "raw/a.md").write_text(TEXT)
    (tmp_path / "raw/empty.txt").touch()
    (tmp_path / "raw/cover.png").write_bytes(b"\x89PNG")
    records = ({"text": f"{n} " + TEXT * 20 if n % 999 else ""} for n in range(6000))
    (tmp_path / "raw/deep/b.jsonl").write_text(format_json_lines([*RECORDS, *records]))
    return tmp_path / "raw"


def test_output_is_independent_of_worker_count(raw_directory, tmp_path):
    for worker_count in (1, 3):
        extract_text(
            [raw_directory], tmp_path / str(worker_count), TextSettings(), worker_count=worker_count
        )
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "3")


@pytest.mark.parametrize(
    "columns", [["text"], ["source", "text"], ["id", "text"], DOCUMENT_SCHEMA.names]
)
@pytest.mark.slow
def test_read_inputs_matches_extracted_documents(raw_directory, tmp_path, columns):
    extract_text([raw_directory], tmp_path / "out", TextSettings())
    expected = [tuple(getattr(d, c) for c in columns) for d in load_documents(tmp_path / "out")]
    assert (
        stream_rows([raw_directory], columns)
        == stream_rows([tmp_path / "out"], columns, 1)
        == expected
    )


def test_read_inputs_mixes_documents_and_raw_files(tmp_path):
    write_documents(tmp_path / "all/a", ["uno"], source="books")
    write_documents(tmp_path / "none", [])
    (tmp_path / "all/b.txt").write_text("dos")
    rows = stream_rows([tmp_path / "none", tmp_path / "all"], ["source", "text"])
    assert rows == [("books", "uno"), ("text", "dos")]


def test_extract_command_accepts_field_option(tmp_path):
    (tmp_path / "a.jsonl").write_text(format_json_lines([{"body": TEXT}]))
    failure = run_tokenmill("extract", "text", "a.jsonl", "-o", "out", cwd=tmp_path)
    assert failure.returncode == 1
    assert failure.stderr.count("\n") == 1
    result = run_tokenmill(
        "extract", "text", "a.jsonl", "-o", "out", "--field", "body", cwd=tmp_path
    )
    assert "kept 1" in result.stdout

import gzip
import io
import json
import textwrap
import zipfile

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from tokenmill.corpus.decontamination.items import find_test_sets
from tokenmill.corpus.decontamination.matcher import HeldOutMatcher
from tokenmill.corpus.decontamination.settings import DecontaminateSettings
from tokenmill.errors import TokenmillError

QUESTIONS = ["quién pintó, en París, aquel mural", "cuántos años vivió el pintor"]
CONTEXT = "El cuadro se expuso en el pabellón español de la exposición internacional del año 1937."
TEXTS = [*(f"Me pregunto {question}." for question in QUESTIONS), CONTEXT, "Nada que ver."]
ROWS = [{"question": question, "context": CONTEXT, "answer": "Picasso"} for question in QUESTIONS]
QAS = [
    {"id": "1", "question": question, "answers": [{"text": "Picasso"}]} for question in QUESTIONS
]
SQUAD = {"version": "1.1", "data": [{"paragraphs": [{"context": CONTEXT, "qas": QAS}]}]}
CSV = "".join(f'"{row["question"]}",{CONTEXT},Picasso\n' for row in ROWS)


def serialize_table(write_table):
    write_table(pa.Table.from_pylist(ROWS), buffer := io.BytesIO())
    return buffer.getvalue()


def create_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FILES_WITH_FIELDS = {
    "squad.json": json.dumps(SQUAD, indent=1),
    "array.json": json.dumps(ROWS),
    "by_id.json": json.dumps(dict(enumerate(ROWS))),
    "utf16.json": json.dumps(SQUAD, ensure_ascii=False).encode("utf-16"),
    "rows.jsonl": ROWS,
    "squad.json.gz": gzip.compress(json.dumps(SQUAD).encode()),
    "test.zip": create_zip({"dev/squad.json": json.dumps(SQUAD), "LICENSE": "Nada que ver."}),
    "rows.csv": f"question,context,answer\n{CSV}",
    "excel.csv": f"\ufeffPreguntas\n\nQuestion;Context;Answer\n{CSV}".replace("\n", "\r\n")
    .replace('",', '";')
    .replace(".,", ".;"),
    "rows.parquet": serialize_table(pyarrow.parquet.write_table),
    "rows.arrow": serialize_table(pyarrow.feather.write_feather),
}
FILES_WITHOUT_FIELDS = {
    "strings.json": json.dumps({"test": {"items": [*QUESTIONS, CONTEXT]}}),
    "lines.txt": "\n".join([*QUESTIONS, CONTEXT]),
    "wrapped.txt": "\n".join(["Título", "", *QUESTIONS, "", *textwrap.wrap(CONTEXT, 40)]),
    "latin1.txt": "\r\n".join([*QUESTIONS, CONTEXT]).encode("cp1252"),
    "one_column.csv": "\n".join(["text", *QUESTIONS, CONTEXT]),
    "no_header.tsv": "".join(f'7\t"{text}\n' for text in [*QUESTIONS, CONTEXT]),
}


@pytest.mark.parametrize("name", FILES_WITH_FIELDS | FILES_WITHOUT_FIELDS)
@pytest.mark.slow
def test_every_string_is_read_by_default(decontaminate, name):
    content = (FILES_WITH_FIELDS | FILES_WITHOUT_FIELDS)[name]
    assert decontaminate(TEXTS, {name: content}) == TEXTS[3:]


@pytest.mark.parametrize("name", FILES_WITH_FIELDS)
def test_named_fields_are_read_at_any_depth(decontaminate, name):
    assert decontaminate(TEXTS, {name: FILES_WITH_FIELDS[name]}, fields=("question",)) == TEXTS[2:]


def test_dotted_field_selects_by_parent(decontaminate):
    record = {"stem": {"text": QUESTIONS[0]}, "choices": [{"text": QUESTIONS[1]}]}
    assert decontaminate(TEXTS, [record], fields=("stem.text",)) == TEXTS[1:]


def test_last_line_of_wrapped_paragraph_is_not_an_item(decontaminate):
    texts = ["Todo cambió de la noche a la mañana."]
    wrapped = f"{CONTEXT[:-1]} y triunfó\nde la noche a la mañana."
    assert decontaminate(texts, {"book.txt": wrapped}) == texts


@pytest.mark.parametrize(
    ("name", "content", "fields", "message"),
    [
        ("a.jsonl", ROWS, ("pregunta",), "a.jsonl: has no field 'pregunta', only 'question'"),
        ("a.csv", f"question,b,c\n{CSV}", ("pregunta",), "a.csv: has no field 'pregunta'"),
        ("a.jsonl", ROWS, ("question", "contxt"), "did you mean 'context'"),
        ("a.jsonl", '{"a": "b"}\n{"a": ', (), "a.jsonl: line 2 is not valid JSON"),
        ("a.json", "[" * 5000 + "]" * 5000, (), "a.json: .*(too deeply|limits)"),
        ("a.txt", "", (), "a.txt: has no test item"),
        ("a.txt", "<html><p>Hola", (), "a.txt: is HTML"),
        ("a.parquet", b"PAR1\x00cut", (), "a.parquet: damaged"),
    ],
    ids=range(8),
)
def test_invalid_test_set_is_an_error(decontaminate, tmp_path, name, content, fields, message):
    with pytest.raises(TokenmillError, match=message):
        decontaminate(TEXTS, {name: content}, fields=fields)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("file_count", [1, 20])
def test_test_sets_beyond_the_memory_limit_are_refused(tmp_path, file_count):
    for index in range(file_count):
        (tmp_path / f"{index}.txt").write_text(CONTEXT * (20 // file_count))
    settings = DecontaminateSettings()
    with pytest.raises(TokenmillError, match=r"raise `scale\.memory_mb`"):
        HeldOutMatcher(find_test_sets([tmp_path], settings), settings, memory_bytes=10_000)

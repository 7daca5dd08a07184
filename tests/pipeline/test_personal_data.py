"""Planted personal data must not reach any file that a run writes after extraction."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
from personal_data import PersonalDataGenerator

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.stats import StageStats

ENGLISH = "The office is closed for the whole of the summer, so please write to us instead. " * 5
FILE_ITEM = "lucia.ferrer@correo.es"


def read_content(path):
    """Return what a reader of the file's format would see, as bytes."""
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pydict()).encode()
    with pa.input_stream(path) as stream:  # decompresses by suffix
        return stream.read()


def plant_items(directory, paragraphs):
    """Write records that each stage keeps or drops, and return the items in them."""
    generator, items = PersonalDataGenerator(seed=7), [FILE_ITEM]

    def make_item(name):
        while not (item := getattr(generator, f"make_{name}")()).isascii() or "'" in item:
            pass
        items.append(item)
        return item

    def make_record(text):
        return {
            "text": text,
            "title": f"Aviso de {make_item('national_id')}",
            "author": make_item("email"),
            "url": f"https://foro.example/?tel={make_item('national_phone')}",
            "cuenta": {"iban": make_item("iban")},
        }

    names = ["email", "international_phone", "iban", "card", "national_id", "api_key"]
    texts = [
        f"Mis datos son {make_item(name)}, desde {make_item('ip_address')}. {paragraph}"
        for name, paragraph in zip(names, paragraphs, strict=False)
    ]
    texts += [texts[0], "", make_item("email"), f"{make_item('card')}. {ENGLISH}"]
    directory.mkdir()
    lines = (json.dumps(make_record(text)) + "\n" for text in texts)
    (directory / "avisos.jsonl").write_text("".join(lines))
    (directory / f"de {FILE_ITEM} .txt").write_text(paragraphs[-1])
    # In the page, the footer is not main text, and entities spell the address.
    hidden_address = "".join(f"&#{ord(character)};" for character in FILE_ITEM)
    footer = f"<footer>Tel. {make_item('international_phone')} {hidden_address}</footer>"
    body = f"{footer}<article><p>{paragraphs[-2]}</p></article>"
    (directory / "a.html").write_text(f"<!DOCTYPE html><html><body>{body}</body></html>")
    return [*items, hidden_address.replace("&", "&amp;")]


def test_planted_items_are_in_no_output(fresh, tmp_path):
    project = fresh.copy(tmp_path / "project")
    lines = (project / "raw/small.jsonl").read_text().splitlines()
    paragraphs = [json.loads(line)["text"] for line in lines]
    items = plant_items(project / "raw/planted", paragraphs)
    sources = {kind: {"kind": kind, "paths": ["raw/planted"]} for kind in ("text", "web")}
    project.set_param("sources", sources)
    project.run_shell("tokenmill run")

    extracted = str(list(read_documents(find_parts([project / "data/extracted"]))))
    assert sum(item in extracted for item in items) >= 0.7 * len(items)
    stats = StageStats.merge_all(
        StageStats.load(path.parent) for path in (project / "data").rglob("_ledger.json")
    )
    assert {"empty", "too_short", "other_language"} < set(stats.total.dropped)

    paths = [
        path
        for name in ("data", "results", "logs")
        for path in (project / name).rglob("*")
        if path.is_file() and not path.full_match(project / "data/extracted/**/part-*.parquet")
    ]
    assert {"report.html", "README.md"} <= {path.name for path in paths}
    leaks = [
        (str(path.relative_to(project.directory)), item)
        for path in paths
        for content in [read_content(path)]
        for item in items
        if item.encode() in content
    ]
    assert leaks == []

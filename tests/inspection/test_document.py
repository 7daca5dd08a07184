import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from support import load_documents, write_documents, write_numeral_shards, write_numeral_tokenizer

from tokenmill.dataset.shards import Shards
from tokenmill.documents.schema import Document
from tokenmill.inspection.console import Formatter
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.utils.formatting import escape_line

CONTROL_TEXT = "a\x1b]0;title\x07\x1b[2J\x9b31m\r\u202eb"
TITLES = ["Ávila", "avila", "Cádiz", "Río Ebro", "Río Miño", "1492", "C++ (a|b)", "北京", "Мёд"]


def parse_sections(output):
    matches = re.findall(r"^(\w+) +(.*(?:\n {10}.*)*)", output.partition("\n\n")[2], re.MULTILINE)
    return {label: text.replace("\n" + " " * 10, "\n") for label, text in matches}


def parse_quote(section):
    return "\n".join(line[2:] for line in section.splitlines() if line.startswith("│"))


@pytest.fixture
def titled_documents(tmp_path):
    documents = [
        Document(f"doc#{index}", "test", "a.txt", title, "texto")
        for index, title in enumerate(TITLES)
    ]
    return write_documents(tmp_path / "titled", documents)


def test_book_is_traced_from_raw_file_to_token_ids(project, inspect):
    sections = parse_sections(inspect("90002", "--all"))
    assert list(sections) == ["raw", "extract", "filter", "dedup", "split", "text", "tokens"]
    raw = Path("workflow/sample/books/pg90002.txt").read_text(encoding="utf-8-sig")
    assert parse_quote(sections["raw"]) == raw
    assert sections["extract"].count("− boilerplate") == 2
    assert re.search("− other_language .* These pages describe", sections["filter"])
    (clean,) = (
        document
        for document in load_documents(project / "data/deduplicated")
        if document.book == 90002
    )
    assert parse_quote(sections["text"]) == clean.text

    pieces = [
        document for document in load_documents(project / "data/split") if document.book == 90002
    ]
    assert len(pieces) > 1
    encoder = Encoder(project / "data/tokenizers/main")
    pieces.sort(key=lambda piece: int(piece.id.rpartition("#")[2]))
    expected = [id for piece in pieces for id in [*encoder.encode(piece.text), 0]]
    rows = [line for line in sections["tokens"].splitlines() if re.fullmatch("[0-9 ]+", line)]
    assert list(map(int, " ".join(rows).split())) == expected
    assert re.fullmatch("train has .*, validation has .*", sections["split"])


def test_id_title_and_row_index_give_the_same_output(project, inspect):
    documents = load_documents(project / "data/split/validation")
    row, piece = next(
        (index, document) for index, document in enumerate(documents) if document.book == 90002
    )
    [shard] = Shards(project / "data/shards/validation")
    expected_output = inspect("90002")
    for arguments in (
        [piece.title],
        [piece.id],
        ["data/extracted/books", piece.id.rpartition("#")[0]],
        ["data/shards/validation", "--row", shard["id"].to_pylist().index(piece.id)],
        ["data/split/validation", "--row", row],
    ):
        assert inspect(*arguments) == expected_output
    assert inspect("data/split/validation", row).partition("\n")[2] == expected_output
    assert len(expected_output.splitlines()) < 50


def test_duplicate_is_printed_next_to_its_original(project, inspect):
    sections = parse_sections(inspect("Marea"))
    assert "'''marea'''" in sections["raw"]
    assert list(sections)[-1] == "dedup"
    assert sections["dedup"].startswith("dropped as exact_copy\nduplicate of wikipedia:")
    assert re.search(
        "dropped, .* kept, .* Pleamar y bajamar.*\n│ La marea .* │ La marea ", sections["dedup"]
    )
    assert "\nkept," in parse_sections(inspect("Marea", columns=50))["dedup"]


def test_page_dropped_in_extraction_is_found(project, inspect):
    sections = parse_sections(inspect("andes"))
    assert "[[Cordillera de los Andes]]" in sections["raw"]
    assert sections["extract"] == "dropped as redirect"


def test_candidate_ids_of_an_ambiguous_title_are_valid_arguments(project, inspect):
    message, *candidates = inspect("Salsa verde para los chilaquiles").splitlines()
    assert message.startswith("error: 2 documents match")
    assert ["dropped as exact_copy" in candidate for candidate in candidates] == [False, True]
    outputs = [inspect(shlex.split(candidate)[-1]) for candidate in candidates]
    assert ["tokens" in parse_sections(expected_output) for expected_output in outputs] == [
        True,
        False,
    ]


def test_lineage_is_printed_without_the_raw_text(project_copy, inspect, monkeypatch):
    monkeypatch.setattr("tokenmill.inspection.raw.SEARCH_TIMEOUT_SECONDS", 0)
    assert "--all has no timeout" in parse_sections(inspect("Marea"))["raw"]
    assert "'''marea'''" in parse_sections(inspect("Marea", "--all"))["raw"]
    monkeypatch.setattr("tokenmill.inspection.raw.SEARCH_TIMEOUT_SECONDS", 60)
    download_directory = Path("data/fetched/books.gutenberg")
    download_directory.mkdir(parents=True)
    shutil.move("workflow/sample/books/pg90002.txt", download_directory)
    assert "Project Gutenberg" in parse_sections(inspect("90002"))["raw"]
    shutil.rmtree(download_directory)
    sections = parse_sections(inspect("90002"))
    assert "pg90002.txt has moved or changed" in sections["raw"]
    assert "tokens" in sections


@pytest.mark.parametrize(
    ("name", "title"),
    [
        *((title, title) for title in TITLES),
        *[("CADIZ", "Cádiz"), ("rio_miño", "Río Miño"), ("мед", "Мёд"), ("doc#3", "Río Ebro")],
        ("Ca\u0301diz", "Cádiz"),
    ],
)
def test_case_and_accents_are_ignored_unless_ambiguous(titled_documents, inspect, name, title):
    assert inspect(titled_documents, name).splitlines()[0] == title


@pytest.mark.parametrize(
    ("name", "expected_ids"),
    [
        ("AVILA", ["doc#0", "doc#1"]),
        ("río", ["doc#3", "doc#4"]),
        ("ebro rio", ["doc#3"]),
        ("Cdáiz", ["doc#2"]),
        ("Río Mino.", ["doc#4"]),
        (".*", []),
    ],
)
def test_inexact_name_lists_similar_documents(titled_documents, inspect, name, expected_ids):
    message, *candidates = inspect(titled_documents, name).splitlines()
    assert message.startswith("error: ")
    assert [shlex.split(candidate)[-1] for candidate in candidates] == expected_ids


def test_row_index_spans_shard_files(inspect, tmp_path):
    shards = write_numeral_shards(tmp_path, [[2, 3], [4, 5, 6], [7]], max_tokens=4)
    assert "row 0 of" in inspect(shards, "--row", 2)
    assert inspect(shards, "test:2").split()[-4:] == ["7", "<|endoftext|>", "7", "0"]
    assert "row index 3 is out of range for 3 rows" in inspect(shards, "--row", 3)
    other = write_numeral_tokenizer(tmp_path / "other", 20)
    assert "was not encoded with" in inspect(shards, "-t", other)


def test_control_characters_are_escaped(inspect, tmp_path):
    document = Document(
        *[CONTROL_TEXT] * 5, author=CONTROL_TEXT, url=CONTROL_TEXT, license=CONTROL_TEXT
    )
    directory = write_documents(tmp_path / "documents", [document])
    for arguments in ([], ["0"], ["0", "--all"], ["title"]):
        output = re.sub(r"\x1b\[[\d;]+m", "", inspect(directory, *arguments, is_terminal=True))
        assert r"\x1b]0;title\x07" in output
        assert all(line.isprintable() for line in output.split("\n"))


@pytest.mark.parametrize("is_terminal", [False, True])
def test_rich_markup_and_emoji_codes_are_printed_literally(inspect, tmp_path, is_terminal):
    text = "[red]a[/b] :smile: \\[x]"
    directory = write_documents(tmp_path / "documents", [Document("id", *[text] * 4)])
    assert inspect(directory, is_terminal=is_terminal).count(text) == 3
    assert inspect(directory, 0, is_terminal=is_terminal).count(text) == 2


def test_list_ends_with_the_count_of_omitted_items():
    items = [f"item {index}" for index in range(10)]
    assert list(Formatter(30).format_list(items)) == [
        "item 0, item 1,",
        "item 2, item 3, and 6 more",
    ]
    assert " ".join(Formatter(30, show_all=True).format_list(items)) == ", ".join(items)


def test_color_requires_a_terminal_and_respects_no_color(titled_documents, inspect, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;36m" in inspect(titled_documents, is_terminal=True)
    assert "\x1b[" not in inspect(titled_documents)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "36m" not in inspect(titled_documents, is_terminal=True)


def test_closed_stdout_pipe_prints_no_error(tmp_path):
    directory = write_documents(tmp_path / "documents", ["línea\n" * 100_000])
    command = [sys.executable, "-m", "tokenmill", "inspect", directory, "test:0", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"test:0\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@settings(max_examples=60)
@given(st.text("añ 中😀\u0301\n\t\x1b\u202e", max_size=300), st.integers(30, 100))
def test_truncated_output_fits_the_width(text, width):
    formatter = Formatter(width)
    for line in (
        *formatter.format_quote(text),
        *formatter.format_columns(("a", text), ("b", text[::-1])),
        *formatter.format_list(escape_line(text).split(" ")),
        *formatter.format_tokens((word.encode(), 12345) for word in text.split(" ")),
    ):
        assert cell_len(str(line)) <= width
        assert str(line).isprintable()

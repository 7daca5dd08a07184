import re
import shutil

import pytest
from support import load_documents, run_tokenmill
from wiki_support import build_dump_xml

from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.text.extract import extract_text
from tokenmill.sources.wikipedia.settings import DUMP_FILES
from tokenmill.utils.input_files import (
    FINGERPRINT_BYTES,
    count_skipped_files,
    describe_skipped_files,
    find_inputs,
)
from tokenmill.utils.suffixes import is_compressed


def write_files(directory, contents):
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def get_texts_by_origin(paths):
    return [(file.origin, file.path.read_text()) for file in find_inputs(paths, TEXT_FILES)]


def test_origins_of_equal_names_depend_only_on_content(tmp_path):
    padding = "x" * FINGERPRINT_BYTES
    texts = ["uno", "dos", "dos", f"{padding}a{padding}", f"{padding}b{padding}"]
    results = []
    for parent, ordered_texts in ("home", texts), ("mnt", texts[::-1]):
        directories = [tmp_path / parent / f"user{index}" for index in range(len(texts))]
        for directory, text in zip(directories, ordered_texts, strict=True):
            write_files(directory, {"notas.txt": text})
        results.append(get_texts_by_origin(directories))
        results.append(get_texts_by_origin([path / "notas.txt" for path in directories[::-1]]))
    assert all(result == results[0] for result in results)
    assert len(dict(results[0])) == len(texts)
    assert all(re.fullmatch(r"notas~[0-9a-f]{8}(-2)?\.txt", origin) for origin, _ in results[0])


def test_raw_texts_of_equal_names_are_found_after_a_move(tmp_path):
    write_files(tmp_path, {"ana/notas.txt": "uno", "luis/notas.txt": "dos", "luis/z.txt": "tres"})
    extract_text([tmp_path / "ana", tmp_path / "luis"], tmp_path / "out", TextSettings())
    documents = load_documents(tmp_path / "out")
    assert [document.title for document in documents] == ["notas", "notas", "z"]
    assert documents[-1].origin == "z.txt"
    shutil.move(tmp_path / "ana", tmp_path / "moved")
    raw_texts = read_raw_texts([tmp_path / "luis", tmp_path / "moved"], TextSettings(), documents)
    assert raw_texts == {document.id: document.text for document in documents}


def test_skipped_files_are_counted_once_by_suffix(tmp_path):
    skipped = ["a.PDF", "sub/b.pdf", "p2.xml.7z", "page.sql.gz", "LEEME"]
    companions = ["w-multistream-index1.txt-p1p9.bz2", "w-sha1sums.txt", "SHA256SUMS", ".DS_Store"]
    write_files(tmp_path, dict.fromkeys(["p1.xml", "named.dat", *skipped, *companions], ""))
    counts = count_skipped_files([tmp_path, tmp_path / "sub", tmp_path / "named.dat"], DUMP_FILES)
    assert counts == {".pdf": 2, ".7z": 1, ".sql.gz": 1, "no suffix": 1}
    assert describe_skipped_files(counts) == (
        "skipped 5 files of unsupported type (.pdf: 2, .7z: 1, .sql.gz: 1, no suffix: 1)"
    )
    assert describe_skipped_files({f".{n}": 2 for n in range(10)}).endswith(".7: 2, other: 4)")
    with pytest.raises(TokenmillError, match=r"contains no MediaWiki.*\(\.pdf: 1\)"):
        find_inputs([tmp_path / "sub"], DUMP_FILES)


def test_is_compressed_matches_suffixes():
    assert all(map(is_compressed, ["a.xml.BZ2", "a.xz", "a.jsonl.zst", "a.tgz", "a.tar.zip"]))
    assert not any(map(is_compressed, ["a.xml", "a.tar", "gz"]))


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("extract text raw -o out", "a.txt"),
        ("extract gutenberg raw -o out", "a.txt"),
        ("extract wikipedia raw -o out", "a.xml"),
        ("train raw -o tokenizer.json --vocab-size 300", "a.txt"),
        ("init project --gutenberg raw", "a.txt"),
    ],
)
@pytest.mark.slow
def test_commands_print_the_skipped_files(tmp_path, command, name):
    contents = {
        name: build_dump_xml({"Faro": "Una torre."}) if name == "a.xml" else "Una torre.",
        "b.DOCX": "",
        "c.docx": "",
        "d.rar": "",
    }
    write_files(tmp_path / "raw", contents)
    result = run_tokenmill(*command.split(), cwd=tmp_path)
    assert result.returncode == 0
    assert "skipped 3 files of unsupported type (.docx: 2, .rar: 1)" in result.stderr


@pytest.mark.parametrize(
    ("kind", "name", "text", "cause"),
    [
        ("text", "a.jsonl", "", "its files contain no pages, books or records"),
        ("gutenberg", "a.txt", "\n", "1 of 1 read is empty"),
        (
            "wikipedia",
            "a.xml",
            build_dump_xml({"Anexo:Faros": "Hay dos."}),
            "1 of 1 .* `namespaces`",
        ),
    ],
    ids=["text", "gutenberg", "wikipedia"],
)
def test_source_without_documents_is_an_error(tmp_path, kind, name, text, cause):
    write_files(tmp_path, {name: text})
    result = run_tokenmill("extract", kind, name, "-o", "out", "--source", "mine", cwd=tmp_path)
    assert result.returncode == 1
    assert re.search(f"source 'mine' yields no documents: {cause}", result.stderr)

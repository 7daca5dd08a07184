import bz2
import gzip
import io
import lzma
import os
import random
import shutil
import subprocess
import tarfile
import zipfile
from collections import Counter
from compression import zstd

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree, run_tokenmill
from wiki_support import build_dump_xml

from tokenmill.documents.reader import read_drops
from tokenmill.documents.text_input import decompression
from tokenmill.documents.text_input.archives import read_members
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.sources.gutenberg import extract, reader
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.text.extract import extract_text
from tokenmill.sources.wikipedia.extract import extract_wikipedia
from tokenmill.sources.wikipedia.settings import WikipediaSettings

DATA = "".join(f"Línea {index * index} del diario del faro.\n" for index in range(9000)).encode()
COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zst": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
    ".lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


def create_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def create_tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def read_contents(path, data, **options):
    path.write_bytes(data)
    return {name: stream.read() for name, stream, _ in read_members(path, TEXT_FILES, **options)}


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        ("gzip --rsyncable", ".GZ"),
        ("bzip2 -1", ".bz2"),
        ("xz -T2 --block-size=50000 --check=sha256", ".xz"),
        ("xz --format=lzma --lzma1=lc=0,pb=0", ".lzma"),
        ("zstd --long=31", ".zst"),
        ("pzstd", ".ZST"),
        ("pzstd", ""),
        ("lz4 -BD -BX -B4", ".lz4"),
    ],
)
def test_output_of_standard_compressors_is_read(tmp_path, command, suffix):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    data = subprocess.check_output([*command.split(), "-c"], input=DATA)
    assert read_contents(tmp_path / f"a.txt{suffix}", data) == {"a.txt": DATA}


def test_brotli_is_selected_by_suffix(tmp_path):
    data = pa.compress(DATA, "brotli", asbytes=True)
    assert read_contents(tmp_path / "a.txt.br", data) == {"a.txt": DATA}


@given(st.sampled_from(list(COMPRESSORS)), st.lists(st.binary(), min_size=1), st.integers(1, 99))
def test_concatenated_streams_equal_their_concatenated_data(tmp_path, suffix, parts, chunk_size):
    parts = [b"a", *parts]
    padding = bytes(4 * chunk_size) if suffix in (".xz", ".gz") else b""
    data = b"".join(COMPRESSORS[suffix](part) + padding for part in parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decompression, "INPUT_CHUNK_BYTES", chunk_size)
        assert read_contents(tmp_path / f"a{suffix}", data) == {"a": b"".join(parts)}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_truncation_and_a_corrupt_later_stream_are_errors(tmp_path, suffix):
    data = COMPRESSORS[suffix](DATA)
    lengths = [0, 2, len(data) - 1, *random.Random(0).sample(range(len(data)), 5)]
    for damaged in [*(data[:length] for length in lengths), data + b"?" + data[1:]]:
        with pytest.raises(TokenmillError, match=f"a.txt{suffix}: is damaged or truncated"):
            read_contents(tmp_path / f"a.txt{suffix}", damaged)


MEMBERS = {"./a.txt": DATA, "d/b.TXT.xz": lzma.compress(b"dos"), "c.pdf": b"%", "d/._b.txt": b"\0"}
TAR = create_tar(MEMBERS)
ARCHIVES = {
    "a.tar": TAR,
    "a.TGZ": gzip.compress(TAR),
    "a.tar.zst": zstd.compress(TAR),
    "a.tar.zip": create_zip({"a.tar": TAR}),
    "a.zip": create_zip(MEMBERS),
    "a.zip.bz2": bz2.compress(create_zip(MEMBERS)),
    "zips.tar": create_tar({"a.zip": create_zip(MEMBERS)}),
    "concatenated.tar": b"".join(create_tar({name: data}) for name, data in MEMBERS.items()),
    "no-suffix": gzip.compress(TAR),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_archives_yield_their_members_and_count_the_others(tmp_path, name):
    skipped, sizes = Counter(), []
    contents = read_contents(tmp_path / name, ARCHIVES[name], skipped=skipped, advance=sizes.append)
    assert {path.rpartition("/")[2]: data for path, data in contents.items()} == {
        "a.txt": DATA,
        "b.TXT": b"dos",
    }
    assert skipped == {".pdf": 1}
    assert sum(sizes) == len(ARCHIVES[name])


def test_pipe_is_read(tmp_path):
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, create_zip({"a.txt": b"uno"}))
    os.close(write_descriptor)
    members = read_members(tmp_path / f"/dev/fd/{read_descriptor}", TEXT_FILES)
    assert [member.stream.read() for member in members] == [b"uno"]
    os.close(read_descriptor)


SMALL_TAR = create_tar({"a.txt": b"uno", "b.txt": b"dos"})
NESTED_GZIP = b"uno"
for _ in range(9):
    NESTED_GZIP = gzip.compress(NESTED_GZIP)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.tar", SMALL_TAR[:1024], "is damaged.*end-of-archive"),
        ("a.tar", SMALL_TAR[:1100], "is damaged.*truncated header"),
        ("a.tar", SMALL_TAR[:514], "a.txt: is damaged"),
        ("a.tar", SMALL_TAR.replace(b"b.txt", b"c.txt"), "is damaged.*checksum"),
        ("a.tgz", gzip.compress(SMALL_TAR)[:-8] + bytes(8), "is damaged.*CRC"),
        ("a.zip", ARCHIVES["a.zip"][:-30], "cannot be read as a zip"),
        ("a.zip", create_zip({"b.txt.gz": b"\x1f\x8b"}), "b.txt.gz: is damaged"),
        ("a.txt.gz", b"<html>404</html>", "is damaged"),
        ("a.gz", NESTED_GZIP, "has over 8 nested"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "is a 7z archive"),
        ("a.txt", b"Rar!\x1a\x07\x01", "is a RAR archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, data, message):
    with pytest.raises(TokenmillError, match=f"{name}: {message}"):
        read_contents(tmp_path / name, data)


def test_text_with_part_of_the_tar_signature_is_text(tmp_path):
    data = b" " * 256 + b"gustar  "
    assert read_contents(tmp_path / "a.txt", data) == {"a.txt": data}


def test_dump_parts_in_mixed_formats_are_all_read(tmp_path):
    encoders = {"": bytes, **COMPRESSORS, ".zip": lambda data: create_zip({"p.xml": data})}
    (tmp_path / "raw").mkdir()
    for index, (suffix, encode) in enumerate(encoders.items()):
        xml = build_dump_xml({f"Faro {index}": "Una torre."})
        (tmp_path / f"raw/p{index}.xml{suffix}").write_bytes(encode(xml.encode()))
    extract_wikipedia([tmp_path / "raw"], tmp_path / "out", WikipediaSettings(), worker_count=1)
    titles = [document.title for document in load_documents(tmp_path / "out")]
    assert titles == [f"Faro {index}" for index in range(len(encoders))]


def test_corrupt_later_stream_of_dump_is_an_error(tmp_path):
    """indexed_bzip2 stops there with a warning only, so the XML parser must detect it."""
    head, tag, tail = build_dump_xml({"Faro": "Una torre."}).encode().partition(b"<page>")
    (tmp_path / "a.xml.bz2").write_bytes(bz2.compress(head) + b"?" + bz2.compress(tag + tail)[1:])
    with pytest.raises(TokenmillError, match=r"a\.xml\.bz2: .*truncated"):
        extract_wikipedia(
            [tmp_path / "a.xml.bz2"], tmp_path / "out", WikipediaSettings(), worker_count=1
        )


def test_text_formats_are_read_from_archive(tmp_path):
    pq.write_table(pa.table({"text": ["tres"]}), tmp_path / "table")
    members = {
        "a.md": b"uno",
        "b.jsonl.bz2": bz2.compress(b'{"text": "dos"}'),
        "c.parquet.gzip": (tmp_path / "table").read_bytes(),
    }
    (path := tmp_path / "all.tar.xz").write_bytes(lzma.compress(create_tar(members)))
    extract_text([path], tmp_path / "out", TextSettings())
    documents = load_documents(tmp_path / "out")
    assert [(d.title, d.text) for d in documents] == [("a", "uno"), ("", "dos"), ("", "tres")]
    assert read_raw_texts([path], TextSettings(), documents) == {d.id: d.text for d in documents}


def test_bulk_archive_is_split_among_workers(tmp_path, monkeypatch):
    books = {f"cache/epub/{n}/pg{n}.txt": f"Libro {n}.".encode() * 30 for n in range(1, 21)}
    others = {"big.txt": b"a" * 1001, "image.txt": b"\x89PNG\r\n\x1a\n" + bytes(40), "a.rdf": b""}
    (tmp_path / "raw").mkdir()
    bulk = create_zip({"txt-files.tar": create_tar(books | others)})
    (tmp_path / "raw/txt-files.tar.zip").write_bytes(bulk)
    (tmp_path / "raw/z.txt.gz").write_bytes(gzip.compress(b"Otro libro."))
    monkeypatch.setattr(extract, "PART_BYTES", 500)
    monkeypatch.setattr(reader, "MAX_BOOK_BYTES", 1000)
    for worker_count in (1, 2):
        output_directory = tmp_path / str(worker_count)
        stats = extract.extract_gutenberg(
            [tmp_path / "raw"], output_directory, GutenbergSettings(), worker_count=worker_count
        )
    assert read_file_tree(tmp_path / "1") == read_file_tree(output_directory)
    assert len(list(output_directory.glob("part-*"))) > 5
    documents = load_documents(output_directory)
    assert [document.book for document in documents] == [*range(1, 21), None]
    assert [drop.reason for drop in read_drops(output_directory)] == ["too_large", "not_text"]
    assert stats.notes["skipped_archive_members"] == {".rdf": 1}
    raw_texts = read_raw_texts([tmp_path / "raw"], GutenbergSettings(), documents)
    assert raw_texts == {document.id: document.text for document in documents}


@pytest.mark.parametrize(
    ("command", "data"),
    [
        ("extract text", {"a.txt": "Una torre."}),
        ("extract gutenberg", {"a.txt": "Una torre."}),
        ("extract wikipedia", {"a.xml": build_dump_xml({"Faro": "Una torre."})}),
        ("train --vocab-size 300", {"a.txt": "Una torre."}),
    ],
    ids=["text", "gutenberg", "wikipedia", "train"],
)
@pytest.mark.slow
def test_commands_print_the_skipped_members(tmp_path, command, data):
    (tmp_path / "a.zip").write_bytes(create_zip(data | {"b.pdf": b""}))
    result = run_tokenmill(*command.split(), "a.zip", "-o", "out", cwd=tmp_path)
    assert result.returncode == 0
    assert result.stderr.count("in archives, skipped 1 file of unsupported type (.pdf: 1)") == 1

import gzip
from itertools import pairwise

import pytest
from loopback import CATALOG_PATH

from tokenmill.errors import TokenmillError
from tokenmill.fetch.remote import make_book_file
from tokenmill.fetch.settings import BookDownload

GALDOS, BAROJA = "Pérez Galdós, Benito, 1843-1920", "Baroja, Pío, 1872-1956"
BOOKS = [
    (5, "es", GALDOS),
    (12, "en", f"{GALDOS}; Serrano, Mary J. [Translator]"),
    (13, "en; es", f"Otro, Autor; {GALDOS}"),
    (14, "es", GALDOS, "Sound"),
    (15, "es", f"Dickens, Charles, 1812-1870; {GALDOS} [Translator]"),
    (12345, "es", BAROJA),
    (12346, "gl", ""),
]


@pytest.fixture
def populated_mirror(mirror):
    mirror.add_catalog(*BOOKS)
    for book_number, *_ in BOOKS:
        mirror.add_book(book_number, b"book %d" % book_number)
    return mirror


def parse_book_numbers(files):
    return [int(text.split()[1]) for text in files.values()]


def test_book_paths_follow_mirror_layout():
    paths = [make_book_file(book_number).paths[0] for book_number in (7, 10, 12345)]
    assert paths == ["0/7/7-0.txt", "1/10/10-0.txt", "1/2/3/4/12345/12345-0.txt"]


def test_editions_are_tried_in_order_of_preference(fetch, mirror):
    editions = {"-0": "niño".encode(), "-8": "niño".encode("latin-1"), "": b"nino"}
    for book_number in range(1, 5):
        mirror.add_file(f"cache/epub/{book_number}/pg{book_number}.txt", b"generated")
        for edition in list(editions)[book_number - 1 :]:
            mirror.add_book(book_number, editions[edition], edition)
    files = fetch(BookDownload(books=(4, 3, 2, 1, 1)))
    assert list(files.values()) == [*editions.values(), b"generated"]
    assert len(mirror.list_downloads()) == 4


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"authors": ("benito PEREZ galdos",)}, [5, 12, 13]),
        ({"authors": ("Galdo\u0301s", "Baroja, Pío"), "languages": ("es",)}, [5, 13, 12345]),
        ({"authors": ("Baroja",), "languages": ("es", "gl")}, [12345]),
        ({"languages": ("es", "gl")}, [5, 13, 15, 12345, 12346]),
        ({"languages": ("es",), "books": (12,), "exclude": (13, 15)}, [5, 12, 12345]),
    ],
)
def test_catalog_queries(fetch, populated_mirror, query, expected):
    assert parse_book_numbers(fetch(BookDownload(**query))) == expected
    assert [request.path for request in populated_mirror.requests].count(CATALOG_PATH) == 1


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"authors": ("Pio Varoja",)}, f"no author 'Pio Varoja'; closest matches: {BAROJA}"),
        ({"authors": ("Baroja",), "languages": ("en",)}, "no book by 'Baroja' in en"),
        ({"languages": ("esp",)}, "did you mean 'es'"),
        ({"books": (99,)}, "has no plain text of book 99"),
    ],
)
def test_unknown_author_language_or_book_is_an_error(fetch, populated_mirror, query, message):
    with pytest.raises(TokenmillError, match=message):
        fetch(BookDownload(**query))


def test_catalog_results_are_pinned_per_author(fetch, populated_mirror):
    assert parse_book_numbers(fetch(BookDownload(authors=("Baroja",)))) == [12345]
    populated_mirror.add_catalog(*BOOKS, (70000, "es", BAROJA))
    populated_mirror.add_book(70000, b"book 70000")
    collaborator = fetch.create_collaborator()
    assert parse_book_numbers(collaborator(BookDownload(authors=("Baroja", "Dickens")))) == [
        15,
        12345,
    ]


def test_adding_a_book_downloads_that_book_and_no_catalog(fetch, populated_mirror):
    fetch(BookDownload(books=(5, 12)))
    populated_mirror.requests.clear()
    fetch(BookDownload(books=(5, 12, 13)))
    assert [request.path for request in populated_mirror.requests] == ["1/13/13-0.txt"]


def test_book_without_text_is_pinned_as_absent(fetch, populated_mirror, capsys):
    populated_mirror.remove_files("/12/")
    assert parse_book_numbers(fetch(BookDownload(authors=("Galdós",)))) == [5, 13]
    assert "no plain text on the mirror: pg12.txt" in capsys.readouterr().err
    populated_mirror.add_book(12, b"book 12")
    collaborator = fetch.create_collaborator()
    assert parse_book_numbers(collaborator(BookDownload(authors=("Galdós",)))) == [5, 13]
    assert collaborator.counts == {"downloaded": 2, "absent": 1}
    assert parse_book_numbers(collaborator(BookDownload(books=(12,)))) == [12]


@pytest.mark.parametrize("count", [2, 100])
def test_incomplete_mirror_is_rejected(fetch, mirror, count):
    mirror.add_catalog(*[(book_number, "es", BAROJA) for book_number in range(1, count + 1)])
    with pytest.raises(TokenmillError, match=r"has no text of pg1\.txt, .*may be incomplete"):
        fetch(BookDownload(languages=("es",)))
    assert "pg1.txt" not in fetch.lock_file.read_text()
    assert len(mirror.requests) < 100


@pytest.mark.parametrize(
    ("new_edition", "message"),
    [("-8", r"does not match sha256=\w+: it has changed since"), ("-0", "404 Not Found")],
)
def test_changed_book_is_an_error_until_its_pin_is_deleted(fetch, mirror, new_edition, message):
    mirror.add_book(5, b"teh book", "-8")
    fetch(download := BookDownload(books=(5,)))
    mirror.files.clear()
    mirror.add_book(5, b"the book", new_edition)
    assert fetch(download) == {"pg5.txt": b"teh book"}
    collaborator = fetch.create_collaborator()
    with pytest.raises(TokenmillError, match=rf"{message}.*dvc pull.*delete the line of pg5\.txt"):
        collaborator(download)
    assert collaborator.list_complete_files() == []
    collaborator.lock_file.write_text("")
    assert collaborator(download) == {"pg5.txt": b"the book"}


def test_catalog_falls_back_to_csv_or_configured_url(fetch, populated_mirror, server):
    uncompressed = gzip.decompress(populated_mirror.files.pop(CATALOG_PATH))
    with pytest.raises(TokenmillError, match="catalog not found"):
        fetch(BookDownload(languages=("gl",)))
    populated_mirror.add_file(CATALOG_PATH.removesuffix(".gz"), uncompressed)
    assert parse_book_numbers(fetch(BookDownload(languages=("gl",)))) == [12346]
    fetch.update_settings(
        gutenberg_catalog=server.add_file(
            "own.csv", b"\xef\xbb\xbf" + uncompressed.replace(b"gl", b"ca")
        )
    )
    assert parse_book_numbers(fetch(BookDownload(languages=("ca",)))) == [12346]


@pytest.mark.parametrize("corrupt", [lambda data: data[:-20], lambda data: b"<html>\nLog in\n"])
def test_corrupt_catalog_is_rejected_and_not_cached(fetch, populated_mirror, corrupt):
    valid_catalog = populated_mirror.files[CATALOG_PATH]
    populated_mirror.files[CATALOG_PATH] = corrupt(valid_catalog)
    with pytest.raises(TokenmillError, match="is not a valid Project Gutenberg catalog"):
        fetch(BookDownload(languages=("gl",)))
    populated_mirror.files[CATALOG_PATH] = valid_catalog
    assert parse_book_numbers(fetch(BookDownload(languages=("gl",)))) == [12346]


def test_pause_applies_to_every_mirror_request(fetch, populated_mirror):
    fetch.update_settings(gutenberg_pause=0.1)
    populated_mirror.remove_files("/5/")
    populated_mirror.add_book(5, b"book 5", "-8")
    fetch(BookDownload(authors=("Galdós",), languages=("es",)))
    gaps = [second.time - first.time for first, second in pairwise(populated_mirror.requests)]
    assert len(gaps) == 3
    assert min(gaps) > 0.09

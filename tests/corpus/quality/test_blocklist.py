"""URL blocklists, in the forms in which they are published and saved."""

import gzip
import zipfile

import pytest

from tokenmill.corpus.filter.quality.blocklist import load_blocklist
from tokenmill.errors import TokenmillError


@pytest.fixture
def load_contents(tmp_path):
    def write_and_load(contents, name="list.txt"):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return load_blocklist([path])

    return write_and_load


@pytest.mark.parametrize(
    "line",
    [
        "spam.example",
        "  SPAM.Example.  ",
        "spam.example # reported in May",
        "spam.example\tgambling",
        "*.spam.example",
        ".spam.example",
        "https://spam.example/",
        "http://spam.example:8080",
        "*://*.spam.example/*",
        '"spam.example",',
        "17,spam.example,gambling",
        "- spam.example",
        "0.0.0.0 spam.example",
        "127.0.0.1\t other.example  spam.example",
        "::1 spam.example",
        "||spam.example^",
        "||spam.example^$all",
        "address=/spam.example/0.0.0.0",
    ],
)
def test_domain_entry_blocks_the_domain_and_its_subdomains(load_contents, line):
    blocklist = load_contents(f"# A list\n! Title: ads\n\n127.0.0.1 localhost\n{line}\n")
    for url in "http://spam.example", "HTTPS://me@A.b.Spam.example.:443/x?y#z", "spam.example?x":
        assert blocklist.is_blocked(url)
    for url in (
        "https://nospam.example/",
        "https://spam.example.org/",
        "https://good.example/?from=spam.example",
        "https://spam.example@good.example/",
        "file:///spam.example",
        "",
        None,
    ):
        assert not blocklist.is_blocked(url)
    assert blocklist.skipped_line_count == 0


@pytest.mark.parametrize(
    ("line", "blocked", "allowed"),
    [
        ("https://a.example/ads/", "http://www.a.example/ads/1", "https://a.example/adsl"),
        ("a.example/ads/", "https://a.example/ads", "https://a.example/"),
        ("a.example/page*", "https://a.example/page12", "https://b.example/page12"),
        ("a.example/?user=1", "https://a.example?user=1&p=2", "https://a.example/?user=2"),
        ("a.example/año,2", "https://a.example/a%C3%B1o,2/x", "https://a.example/año,3"),
        ("www.host.example", "https://host.example/", "https://blog.host.example/"),
        ("españa.example", "https://xn--espaa-rta.example/", "https://espana.example/"),
        ("xn--strae-oqa.example", "https://STRAßE.example/", "https://strasse.example/"),
        ("*.test", "https://a.test/", "https://test.example/"),
        ("192.0.2.7", "http://192.0.2.7/x", "http://192.0.2.70/"),
        ("[2001:db8::1]", "http://[2001:DB8::1]:80/x", "http://[2001:db8::2]/"),
    ],
)
def test_entry_matches(load_contents, line, blocked, allowed):
    blocklist = load_contents(line)
    assert blocklist.is_blocked(blocked)
    assert not blocklist.is_blocked(allowed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_newlines(load_contents, encoding, newline):
    blocklist = load_contents(f"a.example{newline}b.example".encode(encoding))
    assert [blocklist.is_blocked(f"http://{x}.example/") for x in "abc"] == [True, True, False]


def test_compressed_file_and_archive(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a.example\n"))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("gambling/domains", "b.example\n")
        archive.writestr("gambling/urls", "c.example/bet\n")
    blocklist = load_blocklist([tmp_path / "a.gz", tmp_path / "b.zip"])
    assert all(blocklist.is_blocked(f"http://{x}.example/bet") for x in "abc")


def test_csv_heading_is_no_top_level_domain(load_contents):
    blocklist = load_contents("site;reason\nhttps://a.example/x;spam\nb.example;ads\n", "list.csv")
    assert blocklist.is_blocked("https://a.example/x/1")
    assert not blocklist.is_blocked("https://news.site/")


def test_rules_that_block_no_page_are_skipped(load_contents):
    rules = ["good.example##.banner", "@@||good.example^", "good.example,fine.example##.ad"]
    blocklist = load_contents("\n".join([*rules, *(f"||ad{i}.example^" for i in range(5))]))
    assert not blocklist.is_blocked("https://good.example/")
    assert blocklist.skipped_line_count == 3


def test_other_file_is_an_error(load_contents):
    with pytest.raises(TokenmillError, match=r"list.txt: is not a blocklist; 2 of 2 .*'<html>'"):
        load_contents("<html>\n<h1>Not Found</h1>\n")


def test_empty_list_blocks_nothing(load_contents):
    assert not load_contents("# no entries yet\n").is_blocked("https://a.example/")
    assert not load_contents("").is_blocked("https://a.example/")


def test_large_list_takes_eight_bytes_an_entry(load_contents):
    blocklist = load_contents("".join(f"site{i}.example\n" for i in range(0, 100_000, 2)))
    assert blocklist.hashes.nbytes == 400_000
    assert all(blocklist.is_blocked(f"//site{i}.example") == (i % 2 == 0) for i in range(500))

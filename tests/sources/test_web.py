"""`extract web`: HTML, WARC and WET."""

import gzip
import json

import pytest
from support import ROOT, load_documents, read_file_tree, run_tokenmill

from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.documents.reader import read_drops
from tokenmill.errors import TokenmillError
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.web.extract import extract_web
from tokenmill.sources.web.settings import WebSettings

PARAGRAPHS = [
    "El faro volvió a encenderse el sábado, después de dos años de obras que cambiaron la linterna "
    "y la escalera. Los vecinos subieron en grupos pequeños para ver la bahía desde el balcón.",
    "La torrera más antigua contó que, de niña, llevaba la cena a su padre por esos mismos "
    "peldaños, y que aún sueña con el ruido del viento en los cristales.",
]
TEXT = "\n\n".join(PARAGRAPHS)
PAGE = f"""<!DOCTYPE html><html lang="es"><head><title>El faro &amp; la
bahía</title><link rel="canonical" href="https://example.org/faro"><script>var a = 1;</script>
</head><body><nav><a href="/">Inicio</a> <a href="/c">Contacto</a></nav>
<article><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p></article>
<footer>Aviso legal</footer></body></html>"""
EXTRACTORS = ["trafilatura", "resiliparse"]


def build_record(record_type, block, content_type, url="https://example.org/1"):
    headers = (
        f"WARC/1.1\r\nWARC-Type: {record_type}\r\nWARC-Target-URI: <{url}>\r\n"
        f"WARC-Date: 2020-01-02T03:04:05Z\r\nContent-Type: {content_type}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return headers.encode() + block + b"\r\n\r\n"


def build_response(body, headers="Content-Type: text/html", status=200, **options):
    block = f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + body
    return build_record("response", block, "application/http; msgtype=response", **options)


def extract_file(tmp_path, name, data, **settings):
    (tmp_path / name).write_bytes(data)
    extract_web([tmp_path / name], tmp_path / "out", WebSettings(**settings))
    return load_documents(tmp_path / "out")


@pytest.mark.parametrize("extractor", EXTRACTORS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_file_yields_main_text_and_attribution(tmp_path, extractor, encoding):
    [document] = extract_file(tmp_path, "index", PAGE.encode(encoding), extractor=extractor)
    assert (document.text, document.title, document.kind) == (TEXT, "El faro & la bahía", "web")
    assert (document.language, document.url) == ("es", "https://example.org/faro")


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_html_fragment_is_read(tmp_path, extractor):
    [document] = extract_file(
        tmp_path, "a.html", b"<p>Ma&ntilde;ana llueve.</p>", extractor=extractor
    )
    assert document.text == "Mañana llueve."


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_superscripts_and_subscripts_keep_their_meaning(tmp_path, extractor):
    markup = (
        "Hay 3×10<SUP>8</SUP> gotas de H<sub>2</sub>O, de 10<sup>&minus;6</sup> m<sup>3</sup>, "
        'desde 1990<sup class="nota"><a href="#n">4</a></sup>.<sup>[5]</sup> La 2<sup>a</sup> '
        "vale <i>x</i><sup>n+k</sup>, con <sup>14</sup>C <sup>1,0</sup>."
    )
    expected = "Hay 3×10⁸ gotas de H₂O, de 10⁻⁶ m³, desde 1990⁴. La 2ª vale x^(n+k), con ¹⁴C 1,0."
    page = PAGE.replace(PARAGRAPHS[1], markup).encode()
    [document] = extract_file(tmp_path, "a.html", page, extractor=extractor)
    assert document.text == f"{PARAGRAPHS[0]}\n\n{expected}"


def test_text_field_with_html_document_is_extracted(tmp_path):
    records = [{"text": PAGE, "title": "Faro", "dump": "2020-05"}, {"text": "Usa <html> así."}]
    page, prose = extract_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, records)).encode())
    assert (page.text, page.title, page.metadata) == (TEXT, "Faro", '{"dump": "2020-05"}')
    assert (prose.text, prose.kind) == ("Usa <html> así.", "web")


COMPRESSED_PAGE = gzip.compress(PAGE.encode())
ENCODING_HEADERS = "Content-Encoding: gzip\r\nTransfer-Encoding: chunked"
RECORDS = {
    "plain": build_response(PAGE.encode()),
    "encoded": build_response(
        b"%x\r\n%b\r\n0\r\n\r\n" % (len(COMPRESSED_PAGE), COMPRESSED_PAGE), ENCODING_HEADERS
    ),
    "decoded by the crawler": build_response(PAGE.encode(), ENCODING_HEADERS),
    "charset": build_response(PAGE.encode("cp1252"), 'content-type: Text/HTML; charset="latin1"'),
    "wrong charset": build_response(PAGE.encode(), "Content-Type: text/html; charset=iso-8859-1"),
    "resource": build_record("resource", PAGE.encode(), "text/html"),
    "WET": build_record("conversion", TEXT.encode(), "text/plain"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_warc_record_yields_text_url_and_date(tmp_path, name):
    data = gzip.compress(build_record("request", b"GET /", "application/http"))
    [document] = extract_file(tmp_path, "crawl", data + gzip.compress(RECORDS[name]))
    assert (document.text, document.url) == (TEXT, "https://example.org/1")
    assert json.loads(document.metadata) == {"date": "2020-01-02T03:04:05Z"}


def test_declared_charset_decodes_text_too_short_to_detect(tmp_path):
    page = '<html><meta charset="iso-8859-2"><body><p>ő</p>'.encode("latin2")
    assert extract_file(tmp_path, "a.html", page)[0].text == "ő"


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (build_response(PAGE.encode(), status=404), "http_status"),
        (build_response(b"%PDF-1.4", "Content-Type: application/pdf"), "content_type"),
        (
            build_response(b"Allow: /", "Content-Type: text/plain", url="/robots.txt"),
            "content_type",
        ),
        (build_response(b"\x89PNG\r\n\x1a\n" + bytes(range(256))), "not_text"),
        (build_response(b"<html><script>a()</script></html>"), "no_main_text"),
        (build_response(b"<html>" + b"<div>" * 50_000), "too_large"),
        (
            build_response(
                gzip.compress(b"a" * (17 << 20)),
                "Content-Type: text/html\r\nContent-Encoding: gzip",
            ),
            "too_large",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_record_is_dropped_with_reason(tmp_path, record, reason):
    assert len(extract_file(tmp_path, "a.warc", record + RECORDS["WET"])) == 1
    assert [drop.reason for drop in read_drops(tmp_path / "out")] == [reason]


@pytest.mark.parametrize("length", [5, 12, 60, 135, 200, -10])
def test_truncated_warc_error_names_the_record(tmp_path, length):
    with pytest.raises(TokenmillError, match=r"a\.warc: WARC record 2 is damaged or truncated"):
        extract_file(tmp_path, "a.warc", RECORDS["WET"] + RECORDS["plain"][:length])


def test_truncated_compressed_warc_is_an_error(tmp_path):
    with pytest.raises(TokenmillError, match=r"a\.warc\.gz: .*damaged or truncated"):
        extract_file(tmp_path, "a.warc.gz", gzip.compress(RECORDS["plain"] * 9)[:-9])


def test_output_is_independent_of_worker_count(tmp_path, monkeypatch):
    monkeypatch.setattr("tokenmill.sources.records.PART_BYTES", 3000)
    (path := tmp_path / "a.warc").write_bytes(b"".join(RECORDS.values()) * 3)
    for worker_count in (1, 2):
        extract_web([path], tmp_path / str(worker_count), WebSettings(), worker_count=worker_count)
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "2")
    document = load_documents(tmp_path / "1")[8]
    assert read_raw_texts([path], WebSettings(), [document]) == {document.id: PAGE}


def test_command_reads_a_directory_of_mixed_formats(tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/a.HTM").write_text(PAGE)
    (tmp_path / "raw/b.warc.wet.gz").write_bytes(gzip.compress(RECORDS["WET"]))
    (tmp_path / "raw/c.txt").write_text(TEXT)
    result = run_tokenmill("extract", "web", "raw", "-o", "out", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert [document.text for document in load_documents(tmp_path / "out")] == [TEXT] * 3


def test_sample_shows_repair_masking_and_quality_drops(tmp_path):
    extract_web([ROOT / "workflow/sample/web"], tmp_path / "in", WebSettings())
    stats = filter_documents([tmp_path / "in"], tmp_path / "out", FilterSettings())
    assert set(stats.notes["repairs"]) >= {"entities", "markup", "mojibake"}
    assert stats.notes["masked"] == {"email": 1, "iban": 1, "phone": 1}
    assert [drop.reason.partition("_")[0] for drop in read_drops(tmp_path / "out")] == [
        "quality"
    ] * 2


def test_common_crawl_warc_has_less_boilerplate_than_its_wet(real_data, tmp_path):
    extract_web([real_data / "web/warc/whirlwind*"], tmp_path / "out", WebSettings())
    page, wet = load_documents(tmp_path / "out")
    assert page.url == wet.url
    assert 500 < len(page.text) < len(wet.text) / 2

import bz2
import gzip
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import mwxml
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree, run_tokenmill
from wiki_support import build_dump_xml, build_page_xml

from tokenmill.documents.reader import read_drops
from tokenmill.documents.stats import STATS_FILE, StageStats
from tokenmill.errors import TokenmillError
from tokenmill.settings import SettingError
from tokenmill.sources.wikipedia import dump, page_store
from tokenmill.sources.wikipedia.extract import extract_slice, extract_wikipedia, store_pages
from tokenmill.sources.wikipedia.settings import DUMP_FILES, WikipediaSettings
from tokenmill.sources.wikipedia.xml_unescape import unescape_xml
from tokenmill.utils.runtime import SINGLE_THREAD_ENVIRONMENT
from tokenmill.utils.suffixes import is_archive

PAGES = {
    "Ávila": "Nació en el {{siglo|XI}} & <b>creció</b>.\n\nTiene murallas ({{AFI|x}}).",
    "Rocky: la saga": "Seis películas.",
    "Anexo:Ríos": "El Ebro.",
    "Avila": "#REDIRECCIÓN [[Ávila]]",
    "Tabla": "{|\n| celda\n|}",
    "Plantilla:Siglo": "siglo {{{1}}}",
}
XML = build_dump_xml(PAGES)
TEXTS = {
    "Ávila": "Nació en el siglo XI & creció.\n\nTiene murallas.",
    "Rocky: la saga": "Seis películas.",
}


@pytest.fixture
def extract(tmp_path):
    """A function that extracts dumps (text or bytes), sets `stats` and returns texts by title."""

    def run_extraction(*dumps, worker_count=1, **settings):
        paths = [tmp_path / f"dump{index}.xml" for index in range(len(dumps))]
        for path, content in zip(paths, dumps, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        run_extraction.stats = extract_wikipedia(
            paths,
            run_extraction.output_directory,
            WikipediaSettings(**settings),
            worker_count=worker_count,
        )
        return {
            document.title: document.text
            for document in load_documents(run_extraction.output_directory)
        }

    run_extraction.output_directory = tmp_path / "out"
    run_extraction.count_drops = lambda: {
        reason: counts.documents for reason, counts in run_extraction.stats.total.dropped.items()
    }
    return run_extraction


def test_articles_are_kept_with_metadata_and_drops_are_counted(extract):
    assert extract(XML) == TEXTS
    assert load_documents(extract.output_directory)[0][1:] == (
        *("wikipedia", "dump0.xml", "Ávila", TEXTS["Ávila"], None, "es"),
        *("https://es.wikipedia.org/wiki/%C3%81vila", 1001, None, "CC BY-SA 4.0"),
        *("wikipedia", None, None),
    )
    assert extract.count_drops() == {"namespace": 2, "redirect": 1, "no_prose": 1}
    assert {drop.title: drop.reason for drop in read_drops(extract.output_directory)}[
        "Avila"
    ] == "redirect"
    assert extract.stats.notes["missing_templates"] == {"AFI": 1}
    assert extract.stats.total.kept.bytes == len("".join(TEXTS.values()).encode())


def test_namespaces_and_templates_are_settings(extract):
    module = "return { f = function(frame) return '/' .. frame:getParent().args[1] .. '/' end }"
    templates = {"siglo": "s. {{{1}}}", "Template:AFI": "{{#invoke:AFI|f}}", "Module:AFI": module}
    texts = extract(XML, namespaces=(0, 104), templates=templates)
    assert texts["Ávila"] == "Nació en el s. XI & creció.\n\nTiene murallas (/x/)."
    assert texts["Anexo:Ríos"] == "El Ebro."


@pytest.mark.parametrize(
    "invalid_values", [{"namespaces": ()}, {"variant": "hans"}, {"templates": {"{{a}}": ""}}]
)
def test_invalid_setting_error_names_the_setting(invalid_values):
    with pytest.raises(SettingError, match=next(iter(invalid_values))):
        WikipediaSettings(**invalid_values)


DUMP_VARIANTS = {
    "bz2": bz2.compress(XML.encode()),
    "multistream": b"".join(bz2.compress(line) for line in XML.encode().splitlines(True)),
    "gzip": gzip.compress(XML.encode()),
    "byte order mark": "\ufeff" + XML,
    "CRLF": XML.replace("\n", "\r\n"),
    "UTF-16": XML.encode("utf-16"),
    "Latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + XML).encode("latin-1"),
    "references": XML.encode("ascii", "xmlcharrefreplace"),
    "CDATA": XML.replace("Seis películas.", "<![CDATA[Seis <!--<text>a</text>-->películas.]]>"),
    "unknown element": XML.replace("<text ", "<novelty><id>5</id><texture/></novelty><text "),
    "other slot": XML.replace("</text>", "</text><content><text>{}</text></content>"),
    "schema 0.3": re.sub(r"<ns>\d+</ns>", "", XML).replace("0.11", "0.3"),
    "trailing bytes": XML + "\\n",
}


@pytest.mark.parametrize("variant", DUMP_VARIANTS.values(), ids=DUMP_VARIANTS)
def test_all_dump_variants_give_identical_text(extract, variant):
    assert extract(variant) == TEXTS


def test_parsing_is_independent_of_chunk_size(tmp_path, monkeypatch):
    path = tmp_path / "dump.xml"
    path.write_bytes(DUMP_VARIANTS["trailing bytes"].encode())
    expected = list(dump.read_dump(path))
    for size in range(20, 200):
        monkeypatch.setattr(dump, "CHUNK_BYTES", size)
        assert list(dump.read_dump(path)) == expected


@given(
    st.text(st.sampled_from("ab\n\r\t ñ"), max_size=50),
    st.lists(
        st.sampled_from(
            [
                "&amp;",
                "&lt;",
                "&gt;",
                "&quot;",
                "&apos;",
                "&#241;",
                "&#x1F600;",
                "&#10;",
                "lt;",
                "\r\n",
            ]
        )
    ),
)
def test_unescaping_agrees_with_an_xml_parser(text, references):
    escaped = text.join(["", *references])
    assert unescape_xml(escaped.encode()).decode() == (
        ElementTree.fromstring(f"<a>{escaped}</a>").text or ""
    )


def test_bare_pages_are_read_with_the_namespaces_of_all_languages(extract):
    assert extract(build_page_xml("Faro", "[[Archivo:A.jpg|Pie]]Luz.[[Kategorie:B]]")) == {
        "Faro": "Luz."
    }
    assert load_documents(extract.output_directory)[0][6:8] == (None, None)


@pytest.mark.parametrize("text", ["", '<text deleted="deleted"/>', '<text id="4" bytes="90"/>'])
def test_page_without_text_is_dropped(extract, text):
    assert extract(re.sub("<text[^>]*>Seis películas.</text>", text, XML)).keys() == {"Ávila"}
    assert extract.count_drops()["no_text"] == 1


def test_non_wikitext_page_is_dropped(extract):
    assert (
        extract(build_dump_xml(build_page_xml("A", '{"a": 1}', extra="<model>json</model>"))) == {}
    )
    assert extract.count_drops() == {"not_wikitext": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_history_dump_gives_latest_revision(extract, monkeypatch, order):
    monkeypatch.setattr(dump, "CHUNK_BYTES", 500)
    revisions = [(year, f"{year}-01-01T00:00:00Z", f"Texto {year}.") for year in range(2001, 2021)]
    assert extract(build_dump_xml(build_page_xml("A", "", revisions=revisions[::order]))) == {
        "A": "Texto 2020."
    }


def test_duplicate_page_is_kept_at_latest_revision(extract):
    newer, older = (
        build_dump_xml(
            build_page_xml(
                "A",
                "",
                revisions=[(year, f"{year}-01-01T00:00:00Z", f"{year} {{{{CURRENTYEAR}}}}")],
            )
        )
        for year in (2019, 2011)
    )
    assert extract(newer, older) == {"A": "2019 2019"}
    assert extract.count_drops() == {"superseded": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_stub_dump_does_not_supersede_texts(extract, order):
    stubs = re.sub(r"(?s)<text.*?</text>", '<text bytes="12" id="5" />', XML)
    assert extract(*[XML, stubs][::order]) == TEXTS


def test_parts_of_a_wiki_share_templates_and_other_wikis_do_not(extract):
    first, last = build_dump_xml({"A": "El {{T}}."}), build_dump_xml({"Plantilla:T": "mar"})
    other = build_dump_xml({"B": "The {{T}}.", "Template:T": "sea"}, "en")
    assert extract(first, other, last) == {"A": "El mar.", "B": "The sea."}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (XML[:-20], "truncated"),
        (XML[: XML.index("murallas")], "truncated"),
        (XML.removesuffix("</mediawiki>\n"), "truncated"),
        (DUMP_VARIANTS["bz2"][:-40], "is damaged"),
        (DUMP_VARIANTS["bz2"][:-3], "is damaged"),
        (DUMP_VARIANTS["bz2"][:200] + b"\0" + DUMP_VARIANTS["bz2"][201:], "damaged"),
        (DUMP_VARIANTS["gzip"][:-4], "is damaged"),
        (XML + XML, "more pages follow"),
        (XML.replace("</title>", "</titel>"), "not well-formed"),
        (XML.encode().replace("películas".encode(), b"pel\xedculas"), "Rocky.*not valid UTF-8"),
        ("", "contains no XML"),
        ("615:1:Andorra\n", "contains no XML"),
        ("<html><body>404<br></body></html>", "starts with <html>"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + XML, "declares XML entities"),
        (build_dump_xml("<logitem><id>1</id></logitem>"), "log"),
        (b"7z\xbc\xaf\x27\x1c", "7z archive"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
@pytest.mark.parametrize("worker_count", [1, 2])
def test_invalid_dump_error_names_the_file_and_leaves_no_output(
    extract, tmp_path, content, cause, worker_count
):
    with pytest.raises(TokenmillError, match=rf"dump1\.xml: .*{cause}"):
        extract(build_dump_xml({"Bien": "Bien."}), content, worker_count=worker_count)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_oversized_page_is_rejected(extract, monkeypatch):
    monkeypatch.setattr(dump, "MAX_TEXT_BYTES", 1 << 20)
    with pytest.raises(TokenmillError, match="larger than 1 MB"):
        extract(build_dump_xml({"A": "a" * (5 << 20)}))


def test_dump_without_pages_gives_no_documents(extract):
    assert extract(build_dump_xml(""), worker_count=2) == {}


@pytest.mark.slow
def test_output_is_independent_of_worker_count_and_store_compression(extract, monkeypatch):
    monkeypatch.setattr(page_store, "MIN_UNIT_BYTES", 1000)
    module = "return { f = function() return math.random(1000) end }"
    pages = {
        f"Página {n}": f"Número {{{{#invoke:Azar|f}}}}. Y {{{{Falta {n % 7}}}}}."
        for n in range(200)
    }
    xml = build_dump_xml(pages | {"Módulo:Azar": module})
    assert len(extract(xml)) == 200
    expected = read_file_tree(extract.output_directory)
    extract(xml, worker_count=3)
    assert read_file_tree(extract.output_directory) == expected
    # Use one worker, because a spawned worker would not see the patched value.
    monkeypatch.setattr(page_store, "UNCOMPRESSED_BYTES", 3000)
    extract(xml)
    assert read_file_tree(extract.output_directory) == expected
    assert sum(name.endswith(".parquet") for name in expected) > 3


@pytest.mark.parametrize("slice_count", [2, 7, 40])
def test_slices_together_equal_unsliced_output(extract, monkeypatch, tmp_path, slice_count):
    monkeypatch.setattr(page_store, "MIN_UNIT_BYTES", 500)
    pages = {f"Página {n}": f"{{{{T}}}} {{{{:Página 59}}}} {{{{cn}}}}{n}." for n in range(59)}
    later = {"Página 0": "Otra vez.", "Plantilla:T": "El", "Página 59": "mar"}
    texts = extract(build_dump_xml(pages), build_dump_xml(later))
    assert (texts["Página 0"], texts["Página 1"]) == ("Otra vez.", "El mar 1.")
    assert extract.count_drops()["superseded"] == 1

    (tmp_path / "pages").mkdir()
    store_pages(sorted(tmp_path.glob("*.xml")), tmp_path / "pages", (0,), worker_count=1)
    files, slice_stats = {}, []
    for index in range(slice_count):
        arguments = tmp_path / "pages", tmp_path / "slice", WikipediaSettings()
        slice_stats.append(
            extract_slice(*arguments, slice_index=index, slice_count=slice_count, worker_count=1)
        )
        files |= read_file_tree(tmp_path / "slice")
    assert files | {STATS_FILE: b""} == read_file_tree(extract.output_directory) | {STATS_FILE: b""}
    assert StageStats.merge_all(slice_stats).to_json() == extract.stats.to_json()
    assert max(stats.total.kept.documents for stats in slice_stats) < 40


@pytest.mark.parametrize("variant", ["bz2", "gzip", "CRLF"])
def test_progress_total_equals_file_size(tmp_path, variant):
    content, byte_counts = DUMP_VARIANTS[variant], []
    (path := tmp_path / "dump").write_bytes(content.encode() if variant == "CRLF" else content)
    list(dump.read_dump(path, advance=byte_counts.append))
    assert sum(byte_counts) == path.stat().st_size


@pytest.mark.parametrize("worker_count", [1, 2])
def test_watchdog_timeout_names_the_page(tmp_path, worker_count):
    # Only forked workers see the changed constants, and only a single-threaded process forks.
    script = """
from tokenmill.cli import main
from tokenmill.sources.wikipedia import page_store, watchdog
from tokenmill.wikitext import render
watchdog.PAGE_TIMEOUT_SECONDS, page_store.MIN_UNIT_BYTES = 0.04, 1
render.CALL_STEPS = render.PAGE_STEPS // 4
main()
"""
    pages = {"Lenta": "{{#invoke:M|f}}", "Módulo:M": "while true do end"}
    (tmp_path / "dump.xml").write_text(build_dump_xml(pages))
    arguments = ["extract", "wikipedia", "dump.xml", "-o", "out", f"--jobs={worker_count}"]
    completed = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        cwd=tmp_path,
        env=os.environ | SINGLE_THREAD_ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 1
    assert "dump.xml: the page 'Lenta' has not finished" in completed.stderr


def test_cli_selects_dumps_in_directory(tmp_path):
    (tmp_path / "ESWIKI-pages-articles-multistream1.xml-p1p9.BZ2").write_bytes(DUMP_VARIANTS["bz2"])
    (tmp_path / "eswiki-pages-articles-multistream-index1.txt-p1p9.bz2").write_bytes(b"BZh")
    output_directory = tmp_path.with_name(f"{tmp_path.name}-out")
    completed = run_tokenmill(
        "extract",
        "wikipedia",
        tmp_path,
        "-o",
        output_directory,
        "--namespace",
        104,
        "--namespace",
        0,
    )
    assert "missing templates: 1 calls; most frequent: AFI" in completed.stdout
    assert [document.title for document in load_documents(output_directory)] == [
        *TEXTS,
        "Anexo:Ríos",
    ]


def test_real_dumps_match_mwxml_or_are_rejected(real_data):
    compared_count, rejected = 0, {}
    for path in sorted((real_data / "wiki/dumps").glob("*/*")):
        if not DUMP_FILES.matches(path.name.lower()) or is_archive(path.name):
            continue
        try:
            _, *pages = dump.read_dump(path)
        except TokenmillError as error:
            rejected[path.name] = bool(re.search("truncated|is damaged", str(error)))
            continue
        assert pages
        raw = path.read_bytes()
        if path.suffix != ".xml" or not raw.startswith(b"<mediawiki") or b"<origin>" in raw:
            continue
        with path.open("rb") as file:
            latest = [
                max(page, key=lambda revision: (revision.timestamp, revision.id))
                for page in mwxml.Dump.from_file(file)
            ]
        actual = [
            (page.revision.id, unescape_xml(page.revision.escaped).decode()) for page in pages
        ]
        assert actual == [(revision.id, revision.text or "") for revision in latest], path
        compared_count += 1
    assert compared_count >= 10
    assert rejected == dict.fromkeys(
        ["wp2txt__testdata_en.bz2", "wp2txt__testdata_ja.bz2", "wikiextractor__test.xml"], True
    )


@pytest.mark.parametrize("wiki", ["el", "en", "en2015", "es", "ltg", "zh"])
def test_real_wikis_match_mediawiki_rendering(real_data, shared_directory, tmp_path, wiki):
    directory = real_data / "wiki/truth" / wiki
    extract_wikipedia(
        [directory], tmp_path / "out", WikipediaSettings(variant="zh-hans"), worker_count=1
    )
    command = [
        sys.executable,
        shared_directory / "tools/score_wiki.py",
        directory / "truth.jsonl",
        tmp_path / "out",
    ]
    scores = json.loads(subprocess.check_output(command).splitlines()[-1])
    assert min(scores["prose_recall"], scores["precision"]) >= 0.999
    assert scores["exact_complete_paragraphs"] >= 0.985
    # In `en`, the words of removed sentences are subtracted from its one transcluded paragraph.
    assert wiki == "en" or scores["templated_recall"] in (None, pytest.approx(1, abs=0.01))
    assert scores["debris_per_mb"] <= 2

import bz2
import json
import zipfile

import pytest
from support import load_documents
from wiki_support import build_dump_xml, build_page_xml

from tokenmill.documents.schema import Document
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.sources.gutenberg.extract import extract_gutenberg
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.text.extract import extract_text
from tokenmill.sources.wikipedia.extract import extract_wikipedia
from tokenmill.sources.wikipedia.settings import WikipediaSettings


def test_raw_page_is_wikitext_of_extracted_revision(tmp_path):
    pages = {"Río": "El '''río''' <ref>a &amp; b</ref> baja.", "Anexo:Ríos": "Hay [[río]]s."}
    old_page = build_page_xml("Río", "", revisions=[(5, "2001-01-20T00:00:00Z", "Antes.")])
    dump = tmp_path / "wiki.xml.bz2"
    dump.write_bytes(
        bz2.compress(build_dump_xml(pages).replace("<page>", old_page + "<page>", 1).encode())
    )
    settings = WikipediaSettings(namespaces=(0, 104))
    extract_wikipedia([dump], tmp_path / "out", settings, worker_count=1)
    documents = load_documents(tmp_path / "out")
    raw_texts = read_raw_texts([dump], settings, documents)
    assert {document.title: raw_texts[document.id] for document in documents} == pages


def test_dump_reading_stops_at_last_requested_page(tmp_path, monkeypatch):
    pages = {f"Página {index}": f"Texto {index}." for index in range(50)}
    (tmp_path / "wiki.xml").write_text(build_dump_xml(pages))
    (tmp_path / "other.xml").write_text("never opened")
    visited_titles = []
    monkeypatch.setattr(
        "tokenmill.wikitext.site.Site.get_full_name",
        lambda _, title: visited_titles.append(title) or title.name,
    )
    requested = [Document("early", "wikipedia", "wiki.xml", "Página 2", "")]
    assert read_raw_texts([tmp_path], WikipediaSettings(), requested) == {"early": "Texto 2."}
    assert len(visited_titles) == 3
    assert read_raw_texts([tmp_path], WikipediaSettings(), requested, timeout_seconds=0) == {}


def test_raw_zip_member_is_decoded_with_boilerplate(tmp_path):
    template = "Title: {0}\nCharacter set encoding: ISO-8859-1\n\n"
    template += "*** START OF THE PROJECT GUTENBERG EBOOK {0} ***\n\nAquí empieza {0}.\n"
    with zipfile.ZipFile(tmp_path / "books.zip", "w") as archive:
        for name in "AB":
            data = template.format(name).replace("\n", "\r\n").encode("latin-1")
            archive.writestr(f"{name}.txt", data)
    extract_gutenberg(
        [tmp_path / "books.zip"], tmp_path / "out", GutenbergSettings(), worker_count=1
    )
    documents = load_documents(tmp_path / "out")
    raw_texts = read_raw_texts([tmp_path / "books.zip"], GutenbergSettings(), documents)
    assert [raw_texts[document.id] for document in documents] == [template.format(n) for n in "AB"]


@pytest.mark.parametrize("suffix", ["", "#2", "~2#1"])
def test_records_are_found_by_later_ids_unless_they_were_edited(tmp_path, suffix):
    def write_records(texts):
        path.write_text("".join(json.dumps({"body": text}) + "\n" for text in texts))

    path, settings = tmp_path / "a:b#1.jsonl", TextSettings(field="body")
    write_records(["uno", "", "tres", "cuatro"])
    extract_text([path], tmp_path / "out", settings)
    documents = [d._replace(id=d.id + suffix, text="") for d in load_documents(tmp_path / "out")]
    assert list(read_raw_texts([path], settings, documents).values()) == ["uno", "tres", "cuatro"]
    write_records(["uno", "", "otro texto"])
    assert read_raw_texts([path], settings, documents) == {documents[0].id: "uno"}
    path.write_text("not JSON")
    assert read_raw_texts([path], settings, documents) == {}

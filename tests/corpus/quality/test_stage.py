"""The web filters as the filter stage applies them."""

import pytest
from prose import SpanishGenerator
from support import load_documents, read_file_tree
from web_pages import ARTICLE, COOKIE_NOTICE, MENU_ITEMS

from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.documents.reader import read_drops
from tokenmill.documents.schema import Document
from tokenmill.documents.writer import PartWriter, create_documents_directory

MENU = "\n".join(MENU_ITEMS)


def write_pages(directory, pages, part_count=1):
    """Write `pages`, each a text, a URL and a kind, in turns to `part_count` parts."""
    with create_documents_directory(directory, []) as temporary_directory:
        for part_index in range(part_count):
            with PartWriter(temporary_directory, part_index) as writer:
                for index, (text, url, kind) in list(enumerate(pages))[part_index::part_count]:
                    writer.write_document(
                        Document(f"{index}", "s", "f", "", text, url=url, kind=kind)
                    )
            writer.stats.save(temporary_directory)
    return directory


@pytest.fixture
def filter_pages(tmp_path):
    def run_filter(pages, **options):
        settings, output = FilterSettings(languages=(), **options), tmp_path / "output"
        stats = filter_documents([write_pages(tmp_path / "input", pages)], output, settings)
        kept = {int(document.id): document for document in load_documents(output)}
        return kept, {int(drop.id): drop.reason for drop in read_drops(output)}, stats

    return run_filter


PAGES = [(text, None, kind) for kind in ("web", "text", None) for text in (ARTICLE, MENU)]


@pytest.mark.parametrize(
    ("quality", "scored", "dropped"),
    [(None, [0], [1]), (True, [0, 2, 4], [1, 3, 5]), (False, [], [])],
)
def test_quality_applies_to_web_unless_switched(filter_pages, quality, scored, dropped):
    kept, reasons, _ = filter_pages(PAGES, quality=quality)
    assert [index for index, document in kept.items() if document.quality is not None] == scored
    assert reasons == dict.fromkeys(dropped, "quality_list")


def test_threshold_is_compared_with_the_stored_score(filter_pages):
    pages = [(f"{ARTICLE}\n{'\n'.join(MENU_ITEMS[:count])}", None, "web") for count in (0, 8, 16)]
    kept, _, _ = filter_pages([*pages, (MENU, None, "web")], min_quality=0)
    scores = [document.quality for document in kept.values()]
    assert 1 >= scores[0] > scores[1] > scores[2] > scores[3] >= 0
    assert list(filter_pages(pages, min_quality=round(scores[1], 4))[0]) == [0, 1]


def test_blocklist_applies_to_the_url_before_masking(filter_pages, tmp_path):
    (blocklist := tmp_path / "list.txt").write_text("spam.example\na.example/ana@correo.es\n@@x\n")
    urls = ["https://spam.example/", "https://a.example/ana@correo.es", "https://a.example/", None]
    pages = [(ARTICLE, url, "text") for url in urls]
    kept, reasons, stats = filter_pages(pages, url_blocklist=(str(blocklist),))
    assert (list(kept), reasons) == ([2, 3], {0: "blocked_url", 1: "blocked_url"})
    assert stats.notes["blocklist"] == {"skipped_lines": 1}


def make_site_pages(kind):
    articles = [SpanishGenerator(seed).make_text(2) for seed in range(6)]
    footer = f"{COOKIE_NOTICE}\nEscriba a redaccion@correo.es &amp; llame al +34 612 345 678"
    urls = (f"https://news.example/{index}" for index in range(6))
    return articles, [(f"{MENU}\n{text}\n{footer}", next(urls), kind) for text in articles]


def test_site_lines_are_removed_before_repair_and_scoring(filter_pages):
    articles, pages = make_site_pages("web")
    kept, _, stats = filter_pages(pages)
    assert [document.text for document in kept.values()] == articles
    assert stats.notes["repairs"] == {"site_lines": 6 * (len(MENU_ITEMS) + 2)}


@pytest.mark.parametrize(("kind", "repair"), [("text", None), ("web", False)])
def test_site_lines_stay_in_other_kinds_and_without_repair(filter_pages, kind, repair):
    kept, _, _ = filter_pages(make_site_pages(kind)[1], repair=repair, quality=False)
    assert [COOKIE_NOTICE in document.text for document in kept.values()] == [True] * 6


@pytest.mark.slow
def test_site_lines_are_counted_across_parts_by_any_worker_count(tmp_path):
    articles, pages = make_site_pages("web")
    inputs, settings = [write_pages(tmp_path / "input", pages, 6)], FilterSettings(languages=())
    for worker_count in 1, 2:
        filter_documents(inputs, tmp_path / f"{worker_count}", settings, worker_count=worker_count)
    assert [document.text for document in load_documents(tmp_path / "2")] == articles
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "2")
    assert not list((tmp_path / "1").glob(".*"))

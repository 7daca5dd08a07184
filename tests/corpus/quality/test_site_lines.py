"""Lines that recur across the pages of a site."""

import random
from collections import defaultdict
from itertools import batched

import pytest
from prose import SpanishGenerator
from web_pages import ARTICLE, COOKIE_NOTICE, MENU_ITEMS

from tokenmill.corpus.filter.quality import site_counts
from tokenmill.corpus.filter.quality.site_lines import remove_site_lines

MENU = "\n".join(MENU_ITEMS[:6])
FOOTER = f"{COOKIE_NOTICE}\n© 2024 Diario del Barrio"


def count_site_lines(directory, urls, texts, batch_size=4):
    runs = []
    for index, batch in enumerate(batched(zip(urls, texts, strict=True), batch_size, strict=False)):
        runs.append(directory / f"run-{index}")
        site_counts.write_run(runs[-1], *zip(*batch, strict=True))
    return site_counts.merge_runs(runs, directory)


@pytest.fixture
def clean_pages(tmp_path):
    def remove_lines(pages, urls=None):
        urls = urls or [f"https://news.example/{index}" for index in range(len(pages))]
        texts, results = [page.encode() for page in pages], list(pages)
        for index, text, _ in remove_site_lines(
            urls, texts, count_site_lines(tmp_path, urls, texts)
        ):
            results[index] = text.decode()
        return results

    return remove_lines


def make_articles(count):
    return [SpanishGenerator(seed).make_text(2) for seed in range(count)]


def add_boilerplate(article):
    return f"{MENU}\n\n{article}\n\n{FOOTER}\n"


@pytest.mark.parametrize("page_count", [3, 40])
def test_menu_and_footer_are_removed(clean_pages, page_count):
    articles = make_articles(page_count)
    assert clean_pages([*map(add_boilerplate, articles)]) == articles


def test_site_is_the_host_without_www(clean_pages):
    articles = make_articles(8)
    pages = [*map(add_boilerplate, articles)]
    urls = ["http://a.example/1", "https://WWW.a.example/2", "https://a.example:8443/3"]
    urls += ["https://blog.a.example/", "https://b.example/", None, None, None]
    assert clean_pages(pages, urls) == articles[:3] + pages[3:]


@pytest.mark.parametrize("copy_count", [2, 3, 15])
@pytest.mark.parametrize("suffix", ["", "\nVisitas: {}"], ids=["exact", "near"])
def test_copies_of_an_article_stay(clean_pages, copy_count, suffix):
    copies = [ARTICLE + suffix.format(index) for index in range(copy_count)]
    assert clean_pages(copies) == copies
    articles = copies + make_articles(5)
    assert clean_pages([*map(add_boilerplate, articles)]) == articles


def test_article_with_different_comments_stays(clean_pages):
    article = SpanishGenerator(99).make_text(5)
    pages = [f"{article}\n{comments}" for comments in make_articles(4)]
    assert clean_pages(pages) == pages


def test_line_on_few_pages_of_a_large_site_stays(clean_pages):
    pages = make_articles(30)
    pages[:4] = [f"{page}\nEl que la sigue la consigue, dice el refrán." for page in pages[:4]]
    assert clean_pages(pages) == pages


def test_notice_inside_the_body_is_removed_and_a_heading_stays(clean_pages):
    parts = [article.split("\n\n") for article in make_articles(5)]
    pages = [f"{a}\n\n{COOKIE_NOTICE}\n\n{b}\nPreparación\n{a[::-1]}" for a, b in parts]
    assert clean_pages(pages) == [page.replace(f"{COOKIE_NOTICE}\n\n", "") for page in pages]


@pytest.mark.parametrize(
    "block",
    [
        "```\n#include <stdio.h>\nint main(void) {{\nputs({0});\n}}\n```",
        "int main(void) {{\n  int total_count = {0};\n  print_total({0});\n  return 0;\n}}",
        "| Año | Total |\n|---|---|\n| 2001 | {0} |\n| 2002 | {0} |",
    ],
    ids=["fenced", "code", "table"],
)
def test_code_and_tables_stay_whole(clean_pages, block):
    articles = [f"{text}\n{block.format(index)}" for index, text in enumerate(make_articles(5))]
    assert clean_pages([*map(add_boilerplate, articles)]) == articles


@pytest.mark.parametrize(("batch_size", "merge_bytes"), [(1000, 1 << 20), (7, 500)])
def test_counts_are_exact(tmp_path, monkeypatch, batch_size, merge_bytes):
    monkeypatch.setattr(site_counts, "MERGE_BYTES", merge_bytes)
    rng = random.Random(0)
    urls = [f"https://site{rng.randrange(5)}.example/" for _ in range(300)]
    vocabulary = [b"line %d" % index for index in range(40)]
    texts = [b"\n".join(rng.choices(vocabulary, k=rng.randint(1, 4))) for _ in urls]
    pages = defaultdict(set)
    for url, text in zip(urls, texts, strict=True):
        for line in text.split(b"\n"):
            pages[url, line].add(text)
    table = count_site_lines(tmp_path, urls, texts, batch_size)
    for (url, line), distinct_texts in pages.items():
        [actual] = table.get_page_counts(site_counts.hash_lines(site_counts.hash_site(url), [line]))
        assert actual == (len(distinct_texts) if len(distinct_texts) >= 3 else 0)

"""Compare with MediaWiki's output, as recorded by scripts/record_mediawiki.py."""

import unicodedata
from pathlib import Path

import pytest
import yaml
from wiki_support import Wiki, load_real_pages

RECORDED = sorted(Path(__file__).with_name("recorded").glob("*.yaml"))
# MediaWiki output that is intentionally removed: a ruby reading, and a link to a file.
REMOVED = {"漢kan": "漢", "A i/kə": "A /kə"}


def flatten_scripts(text):
    """Normalize superscripts and subscripts, which are plain digits in the recorded text."""
    return "".join(
        unicodedata.normalize("NFKC", character) if character in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻₂" else character
        for character in text
    )


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.stem)
def test_text_matches_recorded_mediawiki_output(file, request):
    recorded = yaml.safe_load(file.read_bytes())
    pages = recorded["pages"]
    if "real_pages" in recorded:
        pages = (
            load_real_pages(request.getfixturevalue("real_data"), recorded["real_pages"]) | pages
        )
    wiki = Wiki(pages, recorded["language"], recorded.get("variant"))

    mismatches = {}
    for index, (wikitext, expected) in enumerate(recorded["cases"].items()):
        actual, expected = (
            flatten_scripts(wiki(wikitext, f"Case {index}")),
            flatten_scripts(expected),
        )
        for text, replacement in REMOVED.items():
            expected = expected.replace(text, replacement)
        # The recording has one line per block, and a space for each line break inside a block.
        blocks = [" ".join(block.split()) for block in actual.split("\n\n")]
        has_same_words = " ".join(expected.split()) == " ".join(blocks)
        if (
            not has_same_words
            or len(actual.split("\n")) < len(expected.split("\n"))
            or len(blocks) > expected.count("\n") + 1
        ):
            mismatches[wikitext] = {"actual": actual, "expected": expected}
    assert mismatches == {}

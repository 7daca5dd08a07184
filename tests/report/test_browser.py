"""The report in headless Chromium."""

import json
import random
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright
from prose import ChineseGenerator

from tokenmill.report.jinja_filters import format_token_text
from tokenmill.tokenizer.byte_alphabet import format_token
from tokenmill.tokenizer.encoder import Encoder

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
]

TEXTS = [
    "¿Cómo estás, niña?  Mañana, a las 12:30,\n\n iré con 1234567 pingüinos. ",
    "每天早晨，我的祖母都会打开窗户。",
    "😀👩‍👧 🇲🇽 𝄞",
    "<s>hola</s><|endoftext|><unk></script>",
    "It's WE'LL a'ſ ΟΔΟΣ İ ǅ e\u0301 \ufeff \u0085 \u00a0 \u2028 \x1c\t",
    "a" * 1500,
    "",
]
#: Enters each text with the cursor at its end. Returns, by tokenizer, its count and shown tokens.
TOKENIZE_SCRIPT = """texts => JSON.stringify(texts.map(text => {
    const input = document.querySelector("textarea");
    input.value = text;
    input.dispatchEvent(new Event("input"));
    return Object.fromEntries([...document.querySelectorAll("[data-tokenizer]")].map(row => [
        row.dataset.name,
        [
            parseInt(row.querySelector("output").value.replaceAll(",", "")),
            [...row.querySelectorAll(".tokens span")].map(
                span => [span.firstChild.data, Number(span.lastChild.textContent)]),
        ],
    ]));
}))"""
MAX_SHOWN_TOKENS = 40


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def open_report(browser, run):
    page = browser.new_page()
    page.events = []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda detail, event=event: page.events.append((event, detail)))
    page.goto((run.root / "results/report.html").as_uri())
    page.locator("output:empty").first.wait_for(state="detached")
    return page


@pytest.fixture(scope="module")
def page(browser, pipeline_run):
    page = open_report(browser, pipeline_run)
    page.evaluate("document.querySelectorAll('details').forEach(node => node.open = true)")
    return page


@pytest.fixture(scope="module")
def web_page(browser, web_run):
    return open_report(browser, web_run)


def test_user_text_is_not_interpreted_as_html(page, pipeline_run):
    assert page.locator("img, s, body style, svg a").count() == 0
    assert page.locator("script").count() == 1
    assert page.locator("textarea").input_value() == pipeline_run.markup
    for selector in (
        "aside",
        "article p",
        ".credit",
        "blockquote",
        "#cleaning pre",
        "h1",
        ".listing",
        "#settings",
    ):
        assert pipeline_run.markup in "".join(page.locator(selector).all_text_contents()), selector
    assert "<s>en" in page.locator("svg text").all_text_contents()
    assert r"\xf0" in page.locator(".probe").last.text_content()


def test_playground_ids_match_python_for_every_model(page, pipeline_run):
    rng = random.Random(0)
    parts = [*"".join(TEXTS[:5]), *TEXTS[0].split(), " de", " la", "'s", "\n"]
    texts = TEXTS + ["".join(rng.choices(parts, k=rng.randint(1, 16))) for _ in range(150)]
    texts += [ChineseGenerator().make_paragraph(900)[:20_000], " ".join(texts) * 4, ""]
    encoders = {
        name: Encoder(directory)
        for name, directory in pipeline_run.report_inputs.tokenizers.items()
        if name != "gpt2"
    }
    for text, rows in zip(texts, json.loads(page.evaluate(TOKENIZE_SCRIPT, texts)), strict=True):
        assert rows.keys() == encoders.keys()
        for name, encoder in encoders.items():
            ids = encoder.encode(text).tolist()
            expected = [
                [format_token_text(format_token(encoder.get_token_bytes(id))), id]
                for id in ids[-MAX_SHOWN_TOKENS:]
            ]
            assert rows[name] == [len(ids), expected], (name, text[:100])


def test_playground_keeps_a_long_paste_and_shows_the_tokens_at_the_cursor(web_page):
    web_page.locator("textarea").focus()
    web_page.keyboard.press("ControlOrMeta+A")
    web_page.keyboard.insert_text("¿" + "7" * 20_000)
    output = web_page.locator("[data-name=main] output")
    assert re.fullmatch(r"(20,00\d) tokens, .* to \1, at the cursor", output.text_content())
    web_page.keyboard.press("ControlOrMeta+Home")
    assert "showing 1 to 40" in output.text_content()


def test_playground_updates_on_each_keystroke(page):
    page.locator("textarea").fill("")
    page.locator("textarea").press_sequentially("de la")
    assert page.locator("[data-name=words] output").text_content() == "2 tokens, 2.50 bytes each"


def test_page_fits_a_narrow_viewport_and_follows_dark_mode(page):
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    colors = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colors[scheme] = page.locator("svg text").first.evaluate("e => getComputedStyle(e).fill")
        assert colors[scheme] == page.evaluate("getComputedStyle(document.body).color")
    assert colors["light"] != colors["dark"]
    assert page.locator("svg").count() == 8


def test_wide_table_has_a_hint_and_keeps_its_row_names(page):
    page.set_viewport_size({"width": 390, "height": 700})
    table = page.locator("#tokenizers .table").first
    page.wait_for_function("document.querySelector('#tokenizers .table').matches('.overflows')")
    assert "Scroll" in table.evaluate("e => getComputedStyle(e, '::before').content")
    table.locator(".scroll").evaluate("e => e.scrollLeft = 1000")
    assert table.locator("td").first.bounding_box()["x"] == table.bounding_box()["x"]
    assert "unavailable" in table.locator("tr", has_text="gpt2").last.text_content()
    assert not page.locator("#corpus .table").first.evaluate("e => e.matches('.overflows')")


def test_navigation_stays_visible(page):
    page.locator("nav a[href='#provenance']").click()
    assert page.evaluate("scrollY") > 1000
    assert page.locator("nav").bounding_box()["y"] == 0


def test_every_link_has_a_target(page, web_page):
    script = "links => links.filter(a => !document.getElementById(a.hash.slice(1))).map(String)"
    for each in (page, web_page):
        assert each.locator("a").evaluate_all(script) == []
    assert page.locator("aside li").count() == page.locator("aside li a").count() > 5


def test_twenty_sources_with_a_gpu_result_and_no_warning(web_page):
    web_page.set_viewport_size({"width": 390, "height": 700})
    assert web_page.evaluate("document.documentElement.scrollWidth") == 390
    assert web_page.locator("aside").text_content().startswith("Nothing needs attention")
    assert "on the GPU: Fixture GPU" in " ".join(web_page.inner_text(".cards").split())
    assert 'backend="triton"' in web_page.locator("#embedding p").first.text_content()
    assert web_page.locator("#corpus tbody").first.locator("tr").count() == 20


def test_samples_are_filtered_by_link_source_and_text(web_page):
    def list_shown(kind, attribute):
        samples = web_page.locator(f"#{kind}-samples article:visible")
        return [sample.get_attribute(f"data-{attribute}") for sample in samples.all()]

    assert len(list_shown("kept", "source")) == 3
    web_page.locator("#kept-samples button").click()
    assert len(list_shown("kept", "source")) == 13
    web_page.locator("#corpus a[data-reason=other_language]").first.click()
    assert list_shown("dropped", "reason") == ["other_language"] * 2
    web_page.locator("#sample-search").fill("fin del PROLOGO")
    assert list_shown("dropped", "source") == ["site_01"]
    web_page.locator("#sample-search").fill("")
    web_page.locator("#sample-source").select_option("site_19")
    assert list_shown("dropped", "source") == []
    assert set(list_shown("kept", "source")) == {"site_19"}


def test_page_logs_no_error_and_requests_no_resource(page, web_page):
    for each in (page, web_page):
        assert [(event, getattr(detail, "url", detail)) for event, detail in each.events] == [
            ("request", each.url.partition("#")[0])
        ]

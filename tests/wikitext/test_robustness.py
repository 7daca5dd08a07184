import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wiki_support import Wiki

from tokenmill.wikitext.markup.braces import split_calls

#: Each is repeated to fill a page. "~" is a space and "/n" a newline.
REPEATED = """
    {{ }} {{{ {{a| {{a|[[ {{a|-{ {{#if:1| {{a}} ({{a}}) {{a|/n== [[ ]] [[a| [[a|[ [[Archivo:a| [
    [http://a -{ -{H|zh-cn:a;zh-tw:b}- <ref> <ref <!-- <!--> ~<!----> <nowiki> <div> </div> <table>
    <span <a <div~class="noprint"> <div~a=b~ <span~style=' & &# &a ' '' ''' = __ _a * | /n{| /n|}
    /n== /n==~a~== /n~ /n! /n:''a /n[[en:a]] /n[[Archivo:a| /n[[Archivo:a]][http://a
    a~{{b}}.~ a~{{b}}~ a~{{b}}。 a~{{b}}!~A (a~{{b}}; a~{{b}}) A.~{{b}}~
    {{cn}}{{b}} <sup> <sup>a</sup> <q>a
    <sup>1</sup>/<sub>2</sub> <sup>~~~a </sup> >[[Archivo:a]] :[[Archivo:a]]
"""
UNITS = [unit.replace("~", " ").replace("/n", "\n") for unit in REPEATED.split()]


@pytest.mark.slow
def test_fuzzing_finds_no_crash_or_out_of_bounds_access(tmp_path):
    environment = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "10000"]
    completed = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True
    )
    assert (completed.returncode, completed.stderr) == (0, "")


@pytest.mark.parametrize(("language", "variant"), [("es", None), ("zh", "zh-cn")])
@pytest.mark.slow
def test_render_time_is_linear_in_page_size(language, variant):
    """Quadratic work on 400 KB takes 400 times as long as on 20 KB; linear work, 20 times."""
    wiki = Wiki(language=language, variant=variant)
    wiki("電")

    def measure_seconds(unit, size):
        start = time.thread_time()
        wiki(unit * (size // len(unit)))
        return time.thread_time() - start

    units = UNITS if variant is None else [unit for unit in UNITS if "-{" in unit]
    slow_units = [
        unit
        for unit in units
        if measure_seconds(unit, 400_000) > 100 * measure_seconds(unit, 20_000) + 0.05
    ]
    assert slow_units == []


WORDS = st.text("abcñé電", min_size=1, max_size=40)
WRAPPERS = ["{}", "[[{}]]", "[[x|{}]]", "''{}''", "'''{}'''", "<b>{}</b>", "{{{{Eco|{}}}}}"]
WRAPPERS += ["{}<ref>x</ref>", "{}<!-- x -->", "<nowiki>{}</nowiki>", "[http://x.org {}]"]
ECHO = {"Plantilla:Eco": "{{{1}}}"}


@pytest.fixture(scope="module")
def wiki():
    return Wiki(ECHO)


@given(st.lists(st.tuples(WORDS, st.sampled_from(WRAPPERS), st.integers(1, 3)), min_size=1))
def test_inline_markup_preserves_words(wiki, words):
    wikitext = "".join(wrapper.format(word) + " " * spaces for word, wrapper, spaces in words)
    assert wiki(wikitext) == " ".join(word for word, _, _ in words)


@given(st.text("{}[]|=a\n-", max_size=60).filter(lambda text: "\n|" not in text))
def test_split_calls_round_trips(text):
    segments = split_calls(text.encode())
    for index in range(1, len(segments), 2):
        braces = 3 if segments[index].startswith(b"p") else 2
        content = segments[index][1:].replace(b"\2", b"|").replace(b"\3", b"=")
        segments[index] = b"{" * braces + content + b"}" * braces
    assert b"".join(segments).decode() == text

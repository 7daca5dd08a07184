"""Render random and malformed markup. Run with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR.

PYTHONPATH=tests python tests/wikitext/fuzz.py PAGES [SEED]
"""

import random
import re
import sys

from wiki_support import Wiki

from tokenmill.sources.wikipedia.xml_unescape import unescape_xml

MARKUP = """
    {{ }} {{{ }}} { } [[ ]] [ ] | = == ====== '' ''' ''''' {| |} |- ! !! * # : :'' ; ---- -{ }-
    < > </ /> <!-- --> & &amp; &# &#x 41; &#10; &nGt; &lt &#1114112; __ __NOTOC__ _ // " ' ( ) ,
    <div <span <ref <poem class= style= noprint error citation display:none float:left
    Archivo: Categoría: Ayuda: en: commons: http:// mailto: thumb Eco Abre Lua PAGENAME
    #if: #ifeq: #switch: #expr: #time: #tag: #titleparts: #invoke:M|f formatnum: padleft: plural:
    zh-hans: H| 1 -2.5e9 a ñ 電 😀
    . 。 ; « » A Sr {{Falta}} {{cn}} {{#property:P1}} <sup>2</sup> display:block vertical-align:0
"""
TAGS = "ref nowiki pre math source poem div span sup table li p br gallery includeonly rp sub q s"
TOKENS = [
    *MARKUP.split(),
    *(f"<{slash}{name}>" for name in TAGS.split() for slash in ("", "/")),
    *"\n\n\n\n\n\n\n\n     \t\u00a0\u200b\ufeff\r\x01",
    "palabra " * 5,
]
PAGES = {
    "Plantilla:Eco": "{{{1|}}}{{{a|}}}",
    "Plantilla:Abre": "{|\n| {{{1}}}",
    "Plantilla:Lua": "{{#invoke:M|f|{{{1|}}}}}",
    "Módulo:M": "return { f = function(f) return f:preprocess((f.args[1] or ''):sub(2, -2)) end }",
}
CONTROL_CHARACTER = re.compile("[\0-\x09\x0b-\x1f]")


def run_fuzzer(page_count, seed=0):
    generator = random.Random(seed)
    wikis = [Wiki(PAGES), Wiki(PAGES, "zh", "zh-cn")]
    for index in range(page_count):
        tokens = generator.sample(TOKENS, generator.choice([2, 4, 8, 20, len(TOKENS)]))
        source = "".join(generator.choices(tokens, k=generator.choice([1, 3, 10, 40, 300])))
        wikitext = unescape_xml(source.encode()).decode()
        try:
            text = wikis[index % 8 == 0](wikitext)
            assert not CONTROL_CHARACTER.search(text)
            assert text == text.strip(" \n")
        except Exception as error:
            error.add_note(f"on {wikitext!r}")
            raise


if __name__ == "__main__":
    run_fuzzer(*map(int, sys.argv[1:]))

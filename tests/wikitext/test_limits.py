"""Wiki pages are untrusted input: they must not escape the sandbox or stall the job."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lupa.lua51 import LuaRuntime
from wiki_support import Wiki

from tokenmill.wikitext import render
from tokenmill.wikitext.lua import engine


def build_module(body):
    return f"return {{ f = function(frame) {body} end }}"


def run_lua(body, **pages):
    return (
        Wiki({"Módulo:M": build_module(body), **pages})("a {{#invoke:M|f}}")
        .removeprefix("a")
        .strip()
    )


@pytest.fixture
def small_budgets(monkeypatch):
    monkeypatch.setattr(render, "CALL_STEPS", 3_000_000)
    monkeypatch.setattr(render, "PAGE_STEPS", 10_000_000)


RUNAWAY_TEMPLATES = {
    "loop": {"Bucle": "{{Bucle}}{{Bucle}}{{Bucle}}"},
    "doubling text": {"Bucle": "{{N0|ab}}"}
    | {f"N{n}": f"{{{{N{n + 1}|{{{{{{1}}}}}}{{{{{{1}}}}}}}}}}" for n in range(30)}
    | {"N30": "{{{1}}}"},
    "doubling calls": {"Bucle": "{{N0}}"}
    | {f"N{n}": f"{{{{N{n + 1}|{{{{{{1|}}}}}}}}}}" * 2 for n in range(40)},
    "deep chain": {"Bucle": "{{N0}}"} | {f"N{n}": f"{{{{N{n + 1}}}}}" for n in range(500)},
    "deep text": {"Bucle": "{{#if:1|" * 2000 + "}}" * 2000},
    "tested argument": {"Bucle": "{{N|" + " " * 100_000 + "}}", "N": "{{#if:{{{1|}}}}}" * 500},
    "compared argument": {"Bucle": "{{N|" + "&lt;" * 70 + "}}", "N": "{{#ifeq:{{{1}}}}}" * 500},
    "repeated argument": {"Bucle": "{{N|" + "a" * 100_000 + "}}", "N": "{{{1}}}" * 20_000},
}


@pytest.mark.parametrize("templates", RUNAWAY_TEMPLATES.values(), ids=RUNAWAY_TEMPLATES)
def test_runaway_template_fails_without_failing_the_page(templates, small_budgets):
    pages = {f"Plantilla:{name}": text for name, text in templates.items()}
    wiki = Wiki(pages | {"Plantilla:Bien": "bien"})
    assert wiki("Antes. Es {{Bucle}}. Va {{Bien}}.") == "Antes. Va bien."
    assert wiki.renderer.failed_templates == {"Bucle": 1}


RUNAWAY_SCRIPTS = [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "while true do xpcall(error, function() while true do end end) end",
    "local t = {} while true do t[#t + 1] = {} end",
    "local s = 'x' while true do s = s .. s end",
    "local s = 'x' while true do s = s .. 'x' end",
    "return string.rep('x', 2 ^ 30)",
    "return string.rep('', 2 ^ 31 - 1)",
    "local function f() return 1 + f() end return f()",
    "return frame:preprocess('{{#invoke:M|f}}')",
    "return string.rep('a', 60):find(string.rep('a*', 30) .. 'b')",
    "return string.rep('a', 60):match(string.rep('a?', 60) .. string.rep('a', 60) .. 'b')",
    "return mw.ustring.gsub(string.rep('ñ', 5000), '.-.-.-x', '')",
    "return string.rep('(', 200000):gsub('%b()', '')",
    "return string.rep('a', 200000):find('a+b')",
    "return string.rep('ab', 200000):find('a[ab]*c')",
    "return string.rep(' ', 200000):find('%s*x?%s*y')",
    "local s = string.rep(' ', 1e6) while true do s:match('^%s*(.-)%s*$') end",
    "while true do ('aaaaaaaa'):find('a*a*b') end",
    "for _ in string.rep('a', 5000):gmatch('(.*)(.*)%2b') do end",
    "local s = string.rep('a', 1e6) while true do s:find('b', 1, true) end",
    "local s = string.rep('a', 1e6) while true do s:upper() end",
    "local s = string.rep('1', 1e5) for _ = 1, 500 do tonumber(s) end",
    "local s = string.rep('1', 7000) for _ = 1, 500 do s:byte(1, -1) end",
    "for _ = 1, 500 do unpack({}, 1, 7000) end",
    "local t = {} while true do table.insert(t, 1, 1) end",
    "pcall(string.rep, 'a', 0 / 0) pcall(table.remove, {}, 0 / 0) while true do end",
    "local t = {} while true do t[#t + 1] = mw.title.new(tostring(#t)).exists end",
    "error(setmetatable({}, { __tostring = function() while true do end end }))",
]


@pytest.mark.parametrize("body", RUNAWAY_SCRIPTS)
def test_runaway_module_fails_without_failing_the_page(body, small_budgets):
    pages = {"Módulo:M": build_module(body), "Módulo:Bien": build_module("return 'bien'")}
    wiki = Wiki(pages | {"Plantilla:Bucle": "{{#invoke:M|f}}"})
    assert wiki("Antes. Es {{Bucle}}. Va {{#invoke:Bien|f}}.") == "Antes. Va bien."
    assert list(wiki.renderer.failed_templates.elements()) == ["Bucle"]


def test_exhausted_budget_does_not_fail_the_next_call_at_any_hook_offset():
    """The instruction hook has a period of 1,000, and the loop shifts it by one each page."""
    exhausting_module = build_module(
        "for _ = 1, tonumber(frame.args[1]) do end string.rep('a', 1e12)"
    )
    wiki = Wiki({"Módulo:M": exhausting_module, "Módulo:Bien": build_module("return 'bien'")})
    for count in range(3000):
        assert wiki(f"{{{{#invoke:M|f|{count}}}}}\n\n{{{{#invoke:Bien|f|{count}}}}}") == "bien"


def test_linear_searches_in_a_long_page_fit_the_budget(small_budgets):
    page = "local page = string.rep('{{Cita|a=b}} y más. ', 5000) .. '{{ Usa dma }}'"
    assert (
        run_lua(page + "for _ = 1, 9 do x = page:match('{{ *[Uu]sa +(%a+) *}}') end return x")
        == "dma"
    )


@pytest.mark.parametrize(
    "body",
    [
        "local t = {} pcall(function() while true do t = { t } end end) return frame.args[1]",
        "for i = 1, 1000 do string.find('a', string.rep('b', 20000) .. i) end",
    ],
    ids=["tables", "patterns"],
)
def test_heap_exhaustion_fails_the_call_and_frees_memory(monkeypatch, body):
    for name, megabytes in {
        "MAX_HEAP_BYTES": 16,
        "HEADROOM_BYTES": 8,
        "GC_THRESHOLD_BYTES": 4,
    }.items():
        monkeypatch.setattr(engine, name, megabytes << 20)
    wiki = Wiki(
        {"Módulo:M": build_module(body), "Módulo:Bien": build_module("return frame.args[1]")}
    )
    assert wiki("Antes. Es {{#invoke:M|f|a}}. Va {{#invoke:Bien|f|bien}}.") == "Antes. Va bien."


def test_cache_hit_consumes_the_original_cost(small_budgets):
    pages = {"Módulo:M": build_module("for i = 1, 1e6 do end return 'a'")}
    repeated = Wiki(pages)("{{#invoke:M|f}}" * 30)
    varied = Wiki(pages)("".join(f"{{{{#invoke:M|f|{number}}}}}" for number in range(30)))
    assert repeated == varied
    assert 3 < len(repeated) < 12


@pytest.mark.parametrize("earlier", ["", "y {{#invoke:M|f}}", "y {{#invoke:M|f|otro}}"])
def test_cache_hit_excludes_data_loading_cost(small_budgets, earlier):
    pages = {
        "Módulo:M": build_module("return mw.loadData('Módulo:Datos')[1]"),
        "Módulo:Datos": "for i = 1, 1e6 do end return { 'a' }",
    }
    wiki = Wiki(pages)
    wiki(earlier)
    assert wiki("y " + "{{#invoke:M|f}}" * 30) == "y " + "a" * 30


def test_modules_reach_only_plain_lua_values():
    body = """
    local seen, found = {}, {}
    local function visit(value)
      if type(value) == 'userdata' or type(value) == 'thread' then
        found[#found + 1] = type(value)
      end
      if type(value) ~= 'table' or seen[value] then return end
      seen[value] = true
      visit(getmetatable(value))
      for _, member in pairs(value) do visit(member) end
    end
    visit({ _G, frame, frame:getParent(), mw.site, mw.text, mw.title.new('A') })
    visit(select(2, pcall(frame.expandTemplate, frame, { title = '<' })))
    for name in ([[io python load loadstring loadfile dofile getfenv setfenv newproxy coroutine
        collectgarbage module print]]):gmatch('%a+') do
      if _G[name] or pcall(require, name) then found[#found + 1] = name end
    end
    if os.execute or os.getenv or os.remove or string.dump or ('').dump
        or debug.sethook or package.loadlib then
      found[#found + 1] = 'library'
    end
    return 'found: ' .. table.concat(found, ' ')"""
    assert run_lua(body) == "found:"


def test_package_loader_reports_module_existence():
    body = "local find = package.loaders[2] return find('Módulo:Sí')(), type(find('Módulo:No'))"
    assert run_lua(body, **{"Módulo:Sí": "return 'sí '"}) == "sí nil"


def test_bytecode_is_rejected():
    wiki = Wiki({"Módulo:M": "\x1bLuaQ"})
    assert wiki("a ({{#invoke:M|f}})") == "a"
    assert wiki.renderer.failed_templates == {"Módulo:M": 1}


def test_invocations_share_no_mutable_state():
    body = """
    local before = tostring(left) .. tostring(string.left) .. tostring(mw.text.left)
      .. tostring(mw.loadData('Módulo:Datos')[1]) .. tostring(require('Módulo:Datos').left)
    left, string.left, mw.text.left, require('Módulo:Datos').left = 1, 1, 1, 1
    pcall(rawset, mw.loadData('Módulo:Datos'), 1, 1)
    pcall(table.insert, mw.loadData('Módulo:Datos'), 1)
    return before"""
    wiki = Wiki({"Módulo:M": build_module(body), "Módulo:Datos": "return {}"})
    assert wiki("{{#invoke:M|f|1}} {{#invoke:M|f|2}}").split() == ["nil" * 5] * 2


def test_time_and_random_numbers_are_deterministic():
    assert run_lua("return os.date('%Y-%m-%d %H'), ' ', os.clock()") == "2020-03-14 15 0"
    pages = {"Módulo:M": build_module("math.randomseed(os.time()) return math.random(1e6)")}
    first, second = Wiki(pages), Wiki(pages)
    draws = {title: first("{{#invoke:M|f}}", title) for title in "ABC"}
    assert {title: second("{{#invoke:M|f}}", title) for title in "CBA"} == draws
    assert len(set(draws.values())) == 3


def test_negative_duration_is_clamped_to_zero():
    assert run_lua("return mw.getContentLanguage():formatDuration(-5)") == "0 segundos"


def test_invalid_bytes_from_a_module_are_removed():
    assert run_lua(r"return 'b\0\1\2\21\27c' .. ('ñ'):sub(1, 1)") == "bc"


MATCH = """
local function show(...) return table.concat({ select('#', ...), ... }, ',') end
local function try(library, s, pattern)
  local found = {}
  for a, b in library.gmatch(s, pattern) do found[#found + 1] = a .. (b or '') end
  return show(library.find(s, pattern, 2)) .. ';' .. show(library.match(s, pattern)) .. ';'
    .. show(library.gsub(s, pattern, '<%0%1>')) .. ';' .. table.concat(found, ',')
end
local function outcome(...)
  local ok, text = pcall(try, ...)
  return ok and text or 'error'
end
"""
ITEMS = ["a", "b", ".", "%a", "%A", "%s", "[ab]", "[^a]", "[a-b ]", "%(", "%d", "[%(-1]"]
QUANTIFIED_ITEMS = st.sampled_from(
    [item + quantifier for item in ITEMS for quantifier in ("", "*", "+", "-", "?")]
)
PATTERNS = st.tuples(
    st.sampled_from(["", "^"]),
    st.lists(
        QUANTIFIED_ITEMS
        | QUANTIFIED_ITEMS.map("({})".format)
        | st.sampled_from(["()", "%b()", "%f[%a]", "(.)%1"]),
        max_size=4,
    ).map("".join),
    st.sampled_from(["", "$"]),
).map("".join)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.text("ab (1)", max_size=9), PATTERNS), min_size=20, max_size=20))
def test_both_matchers_agree_with_lua(cases):
    """Zero cost limits force the Lua matcher; mw.ustring is tested with "ñ" instead of "b"."""
    table = "{" + ",".join(f'{{"{subject}","{pattern}"}}' for subject, pattern in cases) + "}"
    multibyte_table = (
        table.replace("%b", "%B").replace("b", "ñ").replace("%B", "%b").replace("a-ñ", "añ")
    )

    def build_program(library, cases):
        loop = f"for i, case in ipairs({cases}) do all[i] = outcome({library}, unpack(case)) end"
        return f"{MATCH} local all = {{}} {loop} return '=' .. table.concat(all, '=')"

    expected = " ".join(LuaRuntime().execute(build_program("string", table)).split())
    sources = engine._read_lua_sources()
    patched_source = sources[b"patterns"].replace(b"= 4096, 250000, 64e6", b"= 0, 0, 0")
    assert patched_source != sources[b"patterns"]
    wrap_in_nowiki = "return mw.text.nowiki((function() {} end)())".format
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sources, b"patterns", patched_source)
        assert run_lua(wrap_in_nowiki(build_program("string", table))) == expected
    assert (
        run_lua(wrap_in_nowiki(build_program("mw.ustring", table.replace("[^a]", "[^añ]"))))
        == expected
    )
    assert (
        run_lua(wrap_in_nowiki(build_program("mw.ustring", multibyte_table))).replace("ñ", "b")
        == expected
    )

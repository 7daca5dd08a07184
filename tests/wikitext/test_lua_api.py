"""The members of Scribunto's and Wikibase's Lua libraries, as of MediaWiki 1.46."""

import pytest
from wiki_support import Wiki, load_real_pages

from tokenmill.wikitext.site import MODULE

#: The members of each library or object in the reference manuals.
MEMBERS = {
    "_G": "_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawset "
    "require select setmetatable tonumber tostring type unpack xpcall",
    "debug": "traceback",
    "math": "abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log log10 "
    "max min modf pi pow rad random randomseed sin sinh sqrt tan tanh",
    "os": "clock date difftime time",
    "package": "loaded loaders preload seeall",
    "string": "byte char find format gmatch gsub len lower match rep reverse sub ulower upper "
    "uupper",
    "table": "concat insert maxn remove sort",
    "mw": "addWarning allToString clone dumpObject getContentLanguage getCurrentFrame getLanguage "
    "incrementExpensiveFunctionCount isSubsting loadData loadJsonData log logObject",
    "frame": "args argumentPairs callParserFunction expandTemplate extensionTag getArgument "
    "getParent getTitle newChild newParserValue newTemplateParserValue preprocess",
    "mw.hash": "hashValue listAlgorithms",
    "mw.html.create('b')": "addClass allDone attr css cssText done getAttr newline node tag "
    "wikitext",
    "mw.language": "fetchLanguageName fetchLanguageNames getContentLanguage getFallbacksFor "
    "isKnownLanguageTag isSupportedLanguage isValidBuiltInCode isValidCode new",
    "mw.language.new('es')": "caseFold convertGrammar convertPlural formatDate formatDuration "
    "formatNum gender getArrow getCode getDir getDirMark getDirMarkEntity getDurationIntervals "
    "getFallbackLanguages grammar isRTL lc lcfirst parseFormattedNumber plural toBcp47Code uc "
    "ucfirst",
    "mw.message": "getDefaultLanguage new newFallbackSequence newRawMessage numParam rawParam",
    "mw.message.new('and')": "exists inLanguage isBlank isDisabled numParams params plain "
    "rawParams useDatabase",
    "mw.site": "contentNamespaces currentVersion interwikiMap namespaces scriptPath server "
    "siteName stats stylePath subjectNamespaces talkNamespaces wikiId",
    "mw.site.namespaces[10]": "aliases associated canonicalName hasGenderDistinction hasSubpages "
    "id isCapitalized isContent isIncludable isMovable isSubject isTalk name subject talk",
    "mw.site.stats": "activeUsers admins articles edits files pages pagesInCategory "
    "pagesInNamespace users usersInGroup",
    "mw.svg.new()": "setAttribute setContent setImgAttribute toImage toString",
    "mw.text": "decode encode gsplit jsonDecode jsonEncode killMarkers listToText nowiki split tag "
    "trim truncate unstrip unstripNoWiki",
    "mw.title": "compare equals getCurrentTitle makeTitle new newBatch",
    "mw.title.new('A')": "basePageTitle baseText canTalk canonicalUrl cascadingProtection "
    "categories content contentModel exists file fileExists fragment fullText fullUrl getContent "
    "hasSubjectNamespace id inNamespace inNamespaces interwiki isContentPage isDisambiguationPage "
    "isExternal isLocal isRedirect isSpecialPage isSubpage isSubpageOf isTalkPage localUrl "
    "namespace nsText pageLang partialUrl prefixedText protectionLevels redirectTarget "
    "rootPageTitle rootText subPageTitle subjectNsText subjectPageTitle subpageText talkNsText "
    "talkPageTitle text",
    "mw.uri": "anchorEncode buildQueryString canonicalUrl decode encode fullUrl localUrl new "
    "parseQueryString validate",
    "mw.uri.new('http://a:b@example.org:1/c?d#e')": "authority clone extend fragment host hostPort "
    "parse password path port protocol query queryString relativePath user userInfo",
    "mw.ustring": "byte byteoffset char codepoint find format gcodepoint gmatch gsub isutf8 len "
    "lower match maxPatternLength maxStringLength rep sub toNFC toNFD toNFKC toNFKD upper",
    "mw.wikibase": "entityExists formatValue formatValues getAllStatements getBadges "
    "getBestStatements getDescription getDescriptionByLang getDescriptionWithLang getEntity "
    "getEntityIdForCurrentPage getEntityIdForTitle getEntityUrl getGlobalSiteId getLabel "
    "getLabelByLang getLabelWithLang getPropertyOrder getReferencedEntityId getSitelink "
    "isValidEntityId lexeme mediainfo orderProperties renderSnak renderSnaks resolvePropertyId",
    "require('bit32')": "arshift band bnot bor btest bxor extract lrotate lshift replace rrotate "
    "rshift",
    "require('libraryUtil')": "checkType checkTypeForIndex checkTypeForNamedArg checkTypeMulti "
    "makeCheckSelfFunction",
}


def evaluate_lua(expression):
    source = f"return {{ run = function(frame) return mw.text.nowiki(tostring({expression})) end }}"
    return Wiki({"Módulo:M": source, "Río": "Agua."})("{{#invoke:M|run}}")


@pytest.mark.parametrize("library", MEMBERS)
def test_library_has_every_member(library):
    checks = (f"({library}.{name} == nil and '{name} ' or '')" for name in MEMBERS[library].split())
    assert evaluate_lua(f"'missing: ' .. {' .. '.join(checks)}") == "missing:"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("mw.site.wikiId .. mw.wikibase.getGlobalSiteId()", "eswikieswiki"),
        ("mw.title.new('Río').content", "Agua."),
        ("mw.title.new('Mar').content", "false"),
        ("mw.title.newBatch({'río', 'Mar'}):lookupExistence():getTitles()[1].exists", "true"),
        ("mw.title.newBatch({'<', 'a'}, 10):getTitles()[2]", "Plantilla:A"),
        ("mw.title.new('Módulo:M/datos.json').contentModel", "json"),
        ("mw.title.new('CAT:Ríos').namespace", "14"),
        ("mw.language.new('zh-hans'):toBcp47Code()", "zh-Hans"),
        ("table.concat(mw.language.getFallbacksFor('gl', mw.language.FALLBACK_STRICT))", "pt"),
        ("mw.uri.new('http://example.org/a'):parse('/b?c=d')", "http://example.org/b?c=d"),
        ("mw.uri.new({ host = 'example.org', user = 'a', password = 'b' })", "//a:b@example.org"),
        ("mw.uri.new('//example.org').user", "nil"),
        ("mw.svg.new():setContent('<g/>'):toString():match('>(.*)</svg>')", "<g/>"),
        ("mw.dumpObject({ 7, a = { 'x' } })", 'table#1 { 7, ["a"] = table#2 { "x", }, }'),
        ("require('luabit.hex').to_hex(require('luabit.bit').bxor(250, 5))", "0xFF"),
        ("require('luabit.bit').tonumb(require('luabit.bit').tobits(6))", "6"),
        ("#mw.hash.hashValue(mw.hash.listAlgorithms()[11], 'a')", "128"),
        ("select(2, mw.wikibase.lexeme.splitLexemeId('L1-F2'))", "F2"),
        ("mw.language.new('es'):formatDuration(4e7, { 'years', 'months' })", "1 año y 3 meses"),
        ("mw.wikibase.getLabel()", "nil"),
    ],
)
def test_member_value(expression, expected):
    assert evaluate_lua(expression).split() == expected.split()


def test_bulgarian_modules_load(real_data):
    pages = load_real_pages(real_data, ["wikipedia-lua__modules.jsonl"])
    # The collection lacks these dependencies.
    dependencies = ["Module wikitext", "Hatnote list", "I18n/ordinal", "Namespace detect"]
    stub = "return setmetatable({}, { __index = function() return tostring end })"
    stubs = {f"Module:{name}": stub for name in [*dependencies, "File link", "Side box"]}
    loader = "return { run = function(frame) require(frame.args[1]) return 'loaded' end }"
    wiki = Wiki(pages | stubs | {"Module:Loader": loader}, "bg")
    titles = [wiki.site.parse_title(name) for name in pages]
    names = [title.name for title in titles if wiki.site.get_content_model(title) == "Scribunto"]
    failed = [name for name in names if not wiki(f"{{{{#invoke:Loader|run|Module:{name}}}}}")]
    assert all(title.namespace == MODULE for title in titles)
    assert len(names) > 225
    # These are tables computed from statistics on Commons; with empty ones, NUMBEROF prints -1.
    assert failed == [f"NUMBEROF/{name}" for name in ("data", "meta", "other", "rank")]

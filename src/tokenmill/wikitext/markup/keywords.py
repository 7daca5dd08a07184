"""The kernels' keyword table: tags, classes, link prefixes, image options and entities."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from html.entities import html5

from tokenmill.wikitext.language import list_language_codes
from tokenmill.wikitext.markup import elements, links, scanning, sentences, tags
from tokenmill.wikitext.site import CATEGORY, FILE, HELP, PROJECT, Site

Entry = tuple[int, str, int]

#: The tags of the extensions that Wikimedia's wikis run.
EXTENSION_TAGS = {
    tags.DROP_INLINE: "ref indicator templatestyles section maplink charinsert phonos",
    tags.DROP_BLOCK: "references gallery imagemap timeline graph score hiero mapframe inputbox "
    "categorytree templatedata dynamicpagelist quiz pagelist pagequality page-collection",
    tags.PAGES: "pages",
    tags.STRIP_ATTRIBUTES: "poem",
    tags.NOWIKI: "nowiki",
    tags.FORMULA: "math chem ce",
    tags.PREFORMATTED: "pre",
    tags.CODE: "source syntaxhighlight",
}
HTML_ELEMENTS = {
    elements.PHRASE: "abbr b bdi bdo big cite code data dfn em font i ins kbd mark rb samp small "
    "span strong time tt u var langconvert",
    elements.SUPERSCRIPT: "sup",
    elements.SUBSCRIPT: "sub",
    elements.QUOTATION: "q",
    elements.DELETION: "del s strike",
    elements.RUBY: "ruby",
    elements.ANNOTATION: "rp rt rtc",
    elements.LINE_BREAK: "br",
    elements.EMPTY: "wbr link meta",
    elements.RULE: "hr tr td th caption tbody thead tfoot",
    elements.GROUP: "ul ol dl center",
    elements.DIVISION: "div",
    elements.PARAGRAPH: "p blockquote h1 h2 h3 h4 h5 h6",
    elements.POEM: "poem",
    elements.ITEM: "li dt dd",
}
#: CSS classes that mark non-prose content on wikis in any language.
HIDDEN_CLASSES = (
    "ambox authority-control bandeau-container catlinks citation-comment cs1-maint dablink "
    "gallery geo-multi-punct geo-nondefault hatnote infobox inline-template interproject "
    "listing-metadata mbox-small metadata mw-authority-control mw-editsection mw-empty-elt "
    "mw-mf-linked-projects navbar navbox navbox-styles navframe navigation-not-searchable "
    "navigation-only noprint notice portalbox printonly refbegin reference references "
    "references-small reflist rellink selfreference shortdescription side-box sidebar "
    "sisterproject sistersitebox sortkey sr-only stub thumb toc topicon vertical-navbox "
    "wikidata-link"
)
HIDDEN_IDS = "coordinates interproject toc"
CLASSES = {
    "citation": elements.IS_CITATION,
    "error": elements.IS_ERROR,
    "scribunto-error": elements.IS_ERROR,
    "num": elements.NUMERATOR,
    "den": elements.DENOMINATOR,
    "smallcaps": elements.CAPITALS,
    "template-chem2-su": elements.STACKED,
}
#: (CSS property, first word of its value, element flag)
STYLES = [
    ("display", "none", elements.HIDDEN),
    ("visibility", "hidden", elements.HIDDEN),
    ("position", "absolute", elements.HIDDEN),
    ("float", "left", elements.FLOATS),
    ("float", "right", elements.FLOATS),
    ("display", "block", elements.OWN_LINE),
    ("border-top", "1px", elements.TOP_BORDER),
    ("border-top", "solid", elements.TOP_BORDER),
    ("border-bottom", "1px", elements.BOTTOM_BORDER),
    ("border-bottom", "solid", elements.BOTTOM_BORDER),
    ("vertical-align", "super", elements.RAISED),
    ("vertical-align", "sub", elements.LOWERED),
    ("vertical-align", "0", elements.STACKED),
    ("vertical-align", "-0", elements.STACKED),
    ("text-decoration", "line-through", elements.IS_DELETED),
    ("text-decoration", "overline", elements.OVERLINED),
    ("font-variant", "small-caps", elements.CAPITALS),
    ("text-transform", "uppercase", elements.CAPITALS),
]
FIGURE_OPTIONS = "thumbnail manualthumb framed left right center none"
PROTOCOLS = "ftp ftps git gopher http https irc ircs mms nntp redis sftp ssh svn telnet worldwind"
BARE_PROTOCOLS = "bitcoin geo magnet mailto news sip sips sms tel urn xmpp"
#: Interwiki prefixes of Wikipedias that are not language codes.
OTHER_WIKIPEDIAS = "be-x-old minnan nb ru-sib tokipona zh-cfr zh-classical"
SISTER_PROJECTS = (
    "commons wikibooks wikidata wikinews wikipedia wikiquote wikisource wikispecies wikiversity "
    "wikivoyage wiktionary"
)
SHORT_PREFIXES = "b c d doi foundation incubator m meta mw n phab q s species v voy w wikt wmf"
PORTAL_PREFIXES = "portaal portail portal portale portál портал"


def build_keyword_table(site: Site) -> scanning.Int64Array:
    return scanning.build_word_table(
        [
            *_iter_html_entries(),
            *_iter_extension_tags(),
            *_list_sentence_words(),
            *_iter_site_entries(site),
        ]
    )


@cache
def get_interwiki_prefixes() -> frozenset[str]:
    """Return the interwiki prefixes of Wikimedia's wikis."""
    return frozenset(
        [*list_language_codes(), *f"{OTHER_WIKIPEDIAS} {SISTER_PROJECTS} {SHORT_PREFIXES}".split()]
    )


def _assign_codes(groups: dict[int, str], step: int) -> Iterator[tuple[str, int]]:
    name_roles = ((name, role) for role, names in groups.items() for name in names.split())
    return ((name, number * step + role) for number, (name, role) in enumerate(name_roles, 1))


def _iter_extension_tags() -> Iterator[Entry]:
    for kind, omitted, unwrapped in (
        (scanning.PAGE_TAG, "includeonly", "noinclude onlyinclude"),
        (scanning.TEMPLATE_TAG, "noinclude", "includeonly onlyinclude"),
    ):
        actions = EXTENSION_TAGS | {tags.OMIT: omitted, tags.UNWRAP: unwrapped}
        yield from ((kind, *entry) for entry in _assign_codes(actions, tags.ACTIONS))


def _list_sentence_words() -> Iterator[Entry]:
    codes: Counter[str] = Counter()
    for flag, names in sentences.SENTENCE_WORDS.items():
        codes.update(dict.fromkeys(names.split(), flag))
    return ((scanning.SENTENCE_WORD, *entry) for entry in codes.items())


def _iter_html_entries() -> Iterator[Entry]:
    yield from (
        (scanning.ELEMENT, *entry) for entry in _assign_codes(HTML_ELEMENTS, elements.ROLES)
    )
    yield scanning.ELEMENT, "table", elements.TABLE
    for name, kind in ("class", scanning.CLASS), ("id", scanning.ID), ("style", scanning.STYLE):
        yield scanning.ATTRIBUTE, name, kind
    yield from ((scanning.CLASS, name, elements.HIDDEN) for name in HIDDEN_CLASSES.split())
    yield from ((scanning.CLASS, *entry) for entry in CLASSES.items())
    yield from ((scanning.ID, name, elements.HIDDEN) for name in HIDDEN_IDS.split())
    yield scanning.ATTRIBUTE, "role", scanning.ROLE
    yield scanning.ROLE, "navigation", elements.HIDDEN
    for name, value, flag in STYLES:
        yield scanning.hash_word(name.encode(), 0, len(name), scanning.STYLE), value, flag
    yield from ((scanning.PROTOCOL, name, 1) for name in BARE_PROTOCOLS.split())
    yield from ((scanning.PROTOCOL, name, 2) for name in PROTOCOLS.split())
    for name, characters in html5.items():
        if name.endswith(";"):
            code_points = sum(
                max(ord(character), scanning.SPACE) << 21 * index
                for index, character in enumerate(characters)
            )
            yield scanning.ENTITY, name[:-1], code_points


def _iter_site_entries(site: Site) -> Iterator[Entry]:
    for name in f"{SHORT_PREFIXES} {PORTAL_PREFIXES} {PORTAL_PREFIXES.title()}".split():
        yield scanning.PREFIX, name, links.PORTAL
    for language_code in {*list_language_codes(), *OTHER_WIKIPEDIAS.split()} - {site.language.code}:
        yield scanning.PREFIX, language_code, links.LANGUAGE
    yield from ((scanning.PREFIX, name, links.SISTER) for name in SISTER_PROJECTS.split())
    codes = {FILE: links.FILE, CATEGORY: links.HIDDEN_LINK}
    codes |= dict.fromkeys((PROJECT, HELP), links.POLICY)
    for name, number in site.namespace_numbers.items():
        is_other = number not in codes
        if is_other and name not in list_language_codes() and name not in SISTER_PROJECTS.split():
            continue
        for spelling in {name, name.capitalize(), name.title(), name.upper()}:
            yield scanning.PREFIX, spelling, codes.get(number, 0)
    for kind, name, code in _iter_extension_tags():
        if name == "section":
            yield from ((kind, tag, code) for tag in site.language.get_spellings("section_tag"))
    for option in FIGURE_OPTIONS.split():
        for spelling in site.language.get_spellings(f"img_{option}"):
            yield scanning.IMAGE_OPTION, spelling.removesuffix("$1"), 1
    spellings = (
        name for word in site.language.magic_words for name in site.language.get_spellings(word)
    )
    yield from ((scanning.SWITCH, name, 1) for name in spellings if name.startswith("__"))

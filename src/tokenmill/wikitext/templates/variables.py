"""Magic-word variables for the page, the wiki and the date, such as {{PAGENAME}}."""

import re
from collections.abc import Callable

from tokenmill.wikitext.markup.scanning import GAP
from tokenmill.wikitext.site import Site, Title, encode_url_title
from tokenmill.wikitext.templates.dates import format_date
from tokenmill.wikitext.templates.frames import Context

Variable = Callable[..., str]

_MARKUP = re.compile(r"[\"&'<=>\[\]{|};]|(?<![^\n])[#*: \t]|(?<=_)_|:(?=//)|(?<![^\n])-(?=---)")


def escape_markup(text: str) -> str:
    """Escape `text` so that none of it is parsed as wikitext."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)


def _split_subpages(site: Site, title: Title) -> list[str]:
    return title.name.split("/") if site.has_subpages(title.namespace) else [title.name]


def _replace_namespace(title: Title, namespace: int) -> Title:
    return title._replace(namespace=namespace)


_TITLE_GETTERS: dict[str, Callable[[Site, Title], str]] = {
    "pagename": lambda _, title: title.name,
    "fullpagename": Site.get_full_name,
    "rootpagename": lambda site, title: _split_subpages(site, title)[0],
    "basepagename": lambda site, title: "/".join(_split_subpages(site, title)[:-1]) or title.name,
    "subpagename": lambda site, title: _split_subpages(site, title)[-1],
    "talkpagename": lambda site, title: site.get_full_name(
        _replace_namespace(title, title.namespace | 1)
    ),
    "subjectpagename": lambda site, title: site.get_full_name(
        _replace_namespace(title, title.namespace & ~1)
    ),
}
_NAMESPACE_GETTERS: dict[str, Callable[[Site, int], str]] = {
    "namespace": lambda site, number: site.namespace_names.get(number, ""),
    "talkspace": lambda site, number: site.namespace_names.get(number | 1, ""),
    "subjectspace": lambda site, number: site.namespace_names.get(number & ~1, ""),
}
_DATES = {"year": "Y", "month": "m", "month1": "n", "monthname": "F", "monthnamegen": "xg"}
_DATES |= {"monthabbrev": "M", "day": "j", "day2": "d", "dow": "w", "dayname": "l", "week": "W"}
_DATES |= {"hour": "H", "time": "H:i", "timestamp": "xNYmdHis"}
#: Variables whose values are not in a dump.
_UNAVAILABLE = (
    "currentversion numberofactiveusers numberofadmins numberofarticles numberofedits "
    "numberoffiles numberofpages numberofusers numberingroup pageid pagesincategory pagesize "
    "numberofwikis revisionsize revisionuser"
)


def _make_title_variable(
    getter: Callable[[Site, Title], str], encode: Callable[[str], str]
) -> Variable:
    def expand_variable(context: Context, name: str, *_: str) -> str:
        title = context.site.parse_title(name) if name else context.title
        return escape_markup(encode(getter(context.site, title))) if title else ""

    return expand_variable


def _make_namespace_variable(
    getter: Callable[[Site, int], str], encode: Callable[[str], str]
) -> Variable:
    """Make a variable that does not read `context.title`, so results are cached across pages."""

    def expand_variable(context: Context, name: str, *_: str) -> str:
        title = context.site.parse_title(name) if name else Title(context.namespace, "")
        return encode(getter(context.site, title.namespace)) if title else ""

    return expand_variable


def _make_date_variable(date_format: str) -> Variable:
    return lambda context, *_: format_date(date_format, context.now, context.site.language)


def _make_constant(text: str) -> Variable:
    return lambda *_: text


PAGE_VARIABLES: dict[str, Variable] = {
    **{word: _make_title_variable(getter, str) for word, getter in _TITLE_GETTERS.items()},
    **{
        f"{word}e": _make_title_variable(getter, encode_url_title)
        for word, getter in _TITLE_GETTERS.items()
    },
    **{word: _make_namespace_variable(getter, str) for word, getter in _NAMESPACE_GETTERS.items()},
    **{
        f"{word}e": _make_namespace_variable(getter, encode_url_title)
        for word, getter in _NAMESPACE_GETTERS.items()
    },
    "namespacenumber": _make_namespace_variable(lambda _, number: str(number), str),
    "revisionid": lambda context, *_: str(context.revision or "-"),
}
SITE_VARIABLES: dict[str, Variable] = {
    **{
        f"{prefix}{word}": _make_date_variable(date_format)
        for prefix in ("current", "local", "revision")
        for word, date_format in _DATES.items()
    },
    **dict.fromkeys(_UNAVAILABLE.split(), _make_constant(chr(GAP))),
    **dict.fromkeys(
        ("directionmark", "cascadingsources", "noexternallanglinks"), _make_constant("")
    ),
    "!": _make_constant("|"),
    "=": _make_constant("="),
    "articlepath": _make_constant("/wiki/$1"),
    "scriptpath": _make_constant("/w"),
    "stylepath": _make_constant("/w/skins"),
    "wbreponame": _make_constant("Wikidata"),
    "sitename": lambda context, *_: context.site.name,
    "server": lambda context, *_: context.site.server,
    "servername": lambda context, *_: context.site.server.rpartition("/")[2],
    "contentlanguage": lambda context, *_: context.site.language.code,
    "pagelanguage": lambda context, *_: context.site.language.code,
    "userlanguage": lambda context, *_: context.site.language.code,
}

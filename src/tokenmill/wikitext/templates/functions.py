"""Parser functions that map text to text. A key's "#" is part of the name in wikitext."""

import math
import re
from collections.abc import Callable
from urllib.parse import quote, quote_plus

from tokenmill.wikitext.language import (
    NUMBER,
    Language,
    format_bcp47,
    get_language,
    get_language_name,
    list_language_codes,
)
from tokenmill.wikitext.markup.scanning import END_VERBATIM, GAP, VERBATIM
from tokenmill.wikitext.markup.tags import strip_tags
from tokenmill.wikitext.site import MESSAGE, capitalize_first, decode_references, encode_url_title
from tokenmill.wikitext.templates import dates, expressions
from tokenmill.wikitext.templates.date_formatter import reformat_date
from tokenmill.wikitext.templates.errors import ExpansionError
from tokenmill.wikitext.templates.frames import Context

Function = Callable[..., str]

MAX_PADDING = 500

_VERBATIM = re.compile(f"({VERBATIM:c}[^{VERBATIM:c}{END_VERBATIM:c}]*{END_VERBATIM:c})")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
#: Functions that set page metadata and produce no text.
SILENT_FUNCTIONS = (
    "defaultsort displaytitle protectionlevel protectionexpiry shortdesc pagebanner "
    "noexternallanglinks #coordinates #related #isin #babel #categorytree #assessment #chart "
    "#interlanguagelink"
)
#: Functions that may be called without a colon, as variables are.
VARIABLE_FUNCTIONS = ("#bcp47", "#contentmodel", "#dir", "#isbn", "#language")
_ISBN = re.compile(r"(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9Xx]")
_SPACE = re.compile(r"\s")
_QUOTES = "\"' "
_TAG_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")


def get_message(context: Context, key: str, *arguments: str, code: str = "") -> str | None:
    """Return an interface message from the wiki's own page or the language table, or None."""
    is_local = code == context.site.language.code or code not in list_language_codes()
    language = context.site.language if is_local else get_language(code)
    title = context.site.parse_title(key if is_local else f"{key}/{code}", MESSAGE)
    page = context.pages.get(title) if title else None
    default_text = language.messages.get(key.lower()) or language.calendar_messages.get(key.lower())
    text = page.decode(errors="ignore") if page else default_text
    if text is None:
        return None
    context.consume_budget(1000 + text.count("$") * max(map(len, arguments), default=0))
    values = {f"${number}": value for number, value in enumerate(arguments, 1)}
    return re.sub(r"\$[1-9]", lambda match: values.get(match[0], match[0]), text)


def choose_plural(language: Language, count: float, forms: list[str]) -> str:
    general_forms = []
    for form in forms:
        number, is_explicit, text = form.partition("=")
        if not (is_explicit and number.isdecimal()):
            general_forms.append(form)
        elif float(number) == count:
            return text
    form_index = language.select_plural_index(count) if math.isfinite(count) else len(general_forms)
    return general_forms[min(form_index, len(general_forms) - 1)] if general_forms else ""


def _map_outside_verbatim(transform: Callable[[str], str], text: str) -> str:
    segments = _VERBATIM.split(text)
    segments[::2] = map(transform, segments[::2])
    return "".join(segments)


def _parse_integer(text: str) -> int:
    """Cast as PHP does: return the leading integer of `text`, or 0."""
    match = _INTEGER.match(text)
    return int(match[0]) if match else 0


def _format_expression(context: Context, expression: str, *_: str) -> str:
    value = expressions.evaluate_expression(expression)
    return "" if value is None else expressions.format_value(value)


def _format_time(
    context: Context, date_format: str, date: str = "", code: str = "", *_: str
) -> str:
    context.consume_budget(2000)
    language = get_language(code) if code in list_language_codes() else context.site.language
    return dates.format_date(date_format, dates.parse_date(date, context.now), language)


def _format_standard_time(
    context: Context, date: str, kind: str = "", code: str = "", *_: str
) -> str:
    site_language = context.site.language
    language = get_language(code) if code in list_language_codes() else site_language
    for name, date_format in language.date_formats.items():
        if (kind or "both") in site_language.get_spellings(f"timef-{name}"):
            return _format_time(context, date_format, date, code)
    raise ExpansionError


def _reformat_date(context: Context, date: str, style: str = "", *_: str) -> str:
    return reformat_date(date, style, context.site.language)


def _format_isbn(context: Context, number: str, *_: str) -> str:
    number = _SPACE.sub(" ", decode_references(number))
    if not _ISBN.search(number):
        raise ExpansionError
    return f"ISBN {number}"


def _get_language_name(context: Context, code: str, target: str = "", *_: str) -> str:
    code = code or context.site.language.code
    return get_language_name(code.lower(), target) or format_bcp47(code)


def _get_direction(context: Context, code: str, *_: str) -> str:
    language = get_language(code.lower()) if code else context.site.language
    context.consume_budget(0 if code.lower() in list_language_codes() or not code else 50_000)
    return "rtl" if language.is_right_to_left else "ltr"


def _get_content_model(context: Context, _style: str, name: str = "", *_: str) -> str:
    title = context.site.parse_title(name) if name else context.title
    return context.site.get_content_model(title) if title else ""


def _select_formal(context: Context, *forms: str) -> str:
    formality = context.site.language.formality
    return forms[formality if formality < len(forms) else 0]


def _format_special(context: Context, name: str, *_: str) -> str:
    return f"{context.site.namespace_names[-1]}:{name}"


def _format_interwiki_link(_: Context, prefix: str, title: str = "", *labels: str) -> str:
    return labels[0] if labels else f"{prefix}:{title}"


def _join_list(context: Context, *items: str) -> str:
    return context.site.language.messages["comma-separator"].join(filter(None, items))


def _format_number(context: Context, text: str, option: str = "", *_: str) -> str:
    language = context.site.language
    if option in language.get_spellings("rawsuffix"):
        return _map_outside_verbatim(language.parse_number, text)
    grouped = option.upper() not in language.get_spellings("nocommafysuffix")
    return _map_outside_verbatim(lambda part: language.format_numbers(part, grouped=grouped), text)


def _select_plural(context: Context, count: str, *forms: str) -> str:
    match = NUMBER.match(context.site.language.parse_number(count))
    return choose_plural(context.site.language, float(match[0]) if match else 0, list(forms))


def _make_padding(text: str, length: str = "", filler: str = "0", *_: str) -> str:
    padding_length = max(min(_parse_integer(length), MAX_PADDING) - len(text), 0)
    return (filler[:padding_length] * padding_length)[:padding_length]


def _get_namespace_name(context: Context, name: str, *_: str) -> str:
    site = context.site
    number = site.namespace_numbers.get(name.replace("_", " ").lower(), _parse_integer(name))
    return site.namespace_names.get(number, "")


def _encode_url(context: Context, text: str, style: str = "", *_: str) -> str:
    language = context.site.language
    if style.upper() in language.get_spellings("url_wiki"):
        return encode_url_title(text)
    return (
        quote(text, safe="")
        if style.upper() in language.get_spellings("url_path")
        else quote_plus(text)
    )


def _build_local_url(context: Context, name: str, query: str = "", *_: str) -> str:
    title = context.site.parse_title(name)
    path = encode_url_title(context.site.get_full_name(title) if title else name)
    return f"/w/index.php?title={path}&{query}" if query else f"/wiki/{path}"


def _build_full_url(context: Context, *arguments: str) -> str:
    return (context.site.server or "//localhost") + _build_local_url(context, *arguments)


def _slice_title(context: Context, name: str, count: str = "", first: str = "", *_: str) -> str:
    title = context.site.parse_title(name)
    if title is None:
        return name
    offset = _parse_integer(first)
    parts = context.site.get_full_name(title).split("/", 24)[offset - (offset > 0) :]
    return "/".join(parts[: _parse_integer(count) or None])


def _resolve_relative_title(context: Context, path: str, base: str = "", *_: str) -> str:
    if path.startswith(("/", "./", "../")) or path in ("", ".", ".."):
        path = f"{base or context.site.get_full_name(context.title)}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def _build_tag(context: Context, name: str, content: str = "", *attributes: str) -> str:
    if not _TAG_NAME.fullmatch(name):
        return chr(GAP)
    pairs = (attribute.partition("=") for attribute in attributes)
    attribute_text = "".join(f' {key.strip()}="{value.strip(_QUOTES)}"' for key, _, value in pairs)
    element = f"<{name}{attribute_text}>{content}</{name}>"
    return strip_tags(element.encode(), context.compiler.word_table).decode()


def _format_message(context: Context, key: str, *arguments: str) -> str:
    text = context.site.language.code if key == "lang" else get_message(context, key, *arguments)
    return chr(GAP) if text is None or "{{" in text else text


FUNCTIONS: dict[str, Function] = {
    "#expr": _format_expression,
    "#time": _format_time,
    "#timel": _format_time,
    "#timef": _format_standard_time,
    "#timefl": _format_standard_time,
    "#isbn": _format_isbn,
    "#titleparts": _slice_title,
    "#rel2abs": _resolve_relative_title,
    "#tag": _build_tag,
    "#formatdate": _reformat_date,
    "#special": _format_special,
    "#speciale": lambda context, *arguments: encode_url_title(_format_special(context, *arguments)),
    "#language": _get_language_name,
    "#bcp47": lambda context, code, *_: format_bcp47(code or context.site.language.code),
    "#dir": _get_direction,
    "#formal": _select_formal,
    "#contentmodel": _get_content_model,
    "#interwikilink": _format_interwiki_link,
    "#commaSeparatedList": _join_list,
    "#target": lambda _, page, *__: f"[[:{page}]]",
    "formatnum": _format_number,
    "plural": _select_plural,
    "grammar": lambda _, case, word="", *__: word,
    "gender": lambda _, user, *forms: forms[2] if len(forms) > 2 else "".join(forms[:1]),
    "bidi": lambda _, text, *__: text,
    "int": _format_message,
    "lc": lambda _, text, *__: _map_outside_verbatim(str.lower, text),
    "uc": lambda _, text, *__: _map_outside_verbatim(str.upper, text),
    "lcfirst": lambda _, text, *__: text[:1].lower() + text[1:],
    "ucfirst": lambda _, text, *__: capitalize_first(text),
    "padleft": lambda _, text, *options: _make_padding(text, *options) + text,
    "padright": lambda _, text, *options: text + _make_padding(text, *options),
    "ns": _get_namespace_name,
    "nse": lambda context, *arguments: encode_url_title(_get_namespace_name(context, *arguments)),
    "urlencode": _encode_url,
    "anchorencode": lambda _, text, *__: encode_url_title(text),
    **dict.fromkeys(("localurl", "localurle"), _build_local_url),
    **dict.fromkeys(
        ("fullurl", "fullurle", "canonicalurl", "canonicalurle", "filepath"), _build_full_url
    ),
}
#: The name under which the failures of a function are counted.
FAILURE_NAMES: dict[Function, str] = {
    _format_expression: "expr",
    _format_time: "time",
    _format_standard_time: "timef",
    _format_isbn: "isbn",
}

"""The Python functions that the Lua library calls, by method name, with `budget.call_service`.

Arguments come from modules, so they may have any plain type: the engine converts the resulting
exceptions to Lua errors. Text is UTF-8 bytes in both directions.
"""

import hashlib
import json
import re
import unicodedata
import zlib
from datetime import UTC, datetime
from functools import cache
from typing import Any

from tokenmill.wikitext.language import (
    Language,
    format_bcp47,
    get_language,
    get_language_name,
    list_language_codes,
)
from tokenmill.wikitext.markup.keywords import get_interwiki_prefixes
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    BLOCK,
    BREAK,
    END_VERBATIM,
    GAP,
    INDENT,
    NAME_SEPARATOR,
    PART_SEPARATOR,
    VALUE,
    VERBATIM,
    ZERO_WIDTH,
)
from tokenmill.wikitext.markup.tags import strip_tags
from tokenmill.wikitext.site import MAIN, MODULE, TEMPLATE, Title, decode_references
from tokenmill.wikitext.templates import dates, expressions, functions
from tokenmill.wikitext.templates.errors import ExpansionError
from tokenmill.wikitext.templates.frames import Context, Frame, LazyNode
from tokenmill.wikitext.templates.limits import LOOKUP_STEPS, PARSE_STEPS
from tokenmill.wikitext.templates.variables import escape_markup

#: The hash algorithms of mw.hash, by PHP's names.
HASH_ALGORITHMS = "crc32b md5 sha1 sha224 sha256 sha384 sha512 sha3-224 sha3-256 sha3-384 sha3-512"
MAX_JSON_VALUES = 200_000
DAYS_IN_400_YEARS = 146_097
#: A call with more arguments is an infobox: its pass-through arguments are expanded eagerly.
MAX_LAZY_ARGUMENTS = 16

_PART_SEPARATOR, _NAME_SEPARATOR = bytes([PART_SEPARATOR]), bytes([NAME_SEPARATOR])
_INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,14}")
_CONTROL_CHARACTERS = bytes(
    {*range(32)}
    - {*b"\t\n", GAP, ASIDE, VALUE, ZERO_WIDTH, BREAK, VERBATIM, END_VERBATIM, INDENT, BLOCK}
)


def sanitize_lua_text(text: bytes) -> bytes:
    """Remove invalid UTF-8 from `text`, and control bytes other than an argument's markers."""
    return text.translate(None, _CONTROL_CHARACTERS).decode(errors="ignore").encode()


class Services:
    def __init__(self, context: Context) -> None:
        #: The frames that running modules refer to, by index.
        self.frames: list[Frame] = []
        #: The indices of the running modules' parent frames, and how often one was accessed.
        self.parent_indices: list[int] = []
        self.parent_access_count = 0
        self._context, self._site, self._compiler = context, context.site, context.compiler
        self.has_module = cache(context.pages.__contains__)

    # Frames

    def get_arguments(self, frame_index: int) -> dict[bytes | int, bytes | bool]:
        frame = self._get_frame(frame_index)
        if len(frame.arguments) > MAX_LAZY_ARGUMENTS:
            for name, value in frame.arguments.items():
                if isinstance(value, LazyNode) and b"{{" not in value.source.replace(b"{{{", b""):
                    frame.expand_argument(name)
        table: dict[bytes | int, bytes | bool] = {}
        size = 0
        for name, value in frame.values.items():
            key = int(name) if name.isdigit() and _INTEGER.fullmatch(name) else name
            if isinstance(value, bytes):
                table[key] = value
                size += len(name) + len(value)
            else:
                table[key] = True
                size += len(name)
        # This cost also keeps the table within the engine's HEADROOM_BYTES.
        self._context.consume_budget(200 * len(table) + size)
        return table

    def expand_argument(self, frame_index: int, name: bytes | int) -> bytes | None:
        return self._get_frame(frame_index).expand_argument(
            name if isinstance(name, bytes) else b"%d" % name
        )

    def get_frame_title(self, frame_index: int) -> bytes:
        frame = self._get_frame(frame_index)
        return self._site.get_full_name(
            frame.title if frame.caller else self._context.title
        ).encode()

    def create_frame(self, frame_index: int, title: bytes | None, arguments: bytes) -> int:
        caller = self._get_frame(frame_index)
        parsed_title = self._site.parse_title(title.decode()) if title else caller.title
        self.frames.append(
            Frame(self._context, parsed_title or caller.title, _decode_arguments(arguments), caller)
        )
        self._context.consume_budget(LOOKUP_STEPS)
        return len(self.frames) - 1

    def expand_wikitext(self, frame_index: int, text: bytes) -> bytes:
        self._context.consume_budget(PARSE_STEPS * len(text))
        source = strip_tags(sanitize_lua_text(text), self._compiler.word_table, included=True)
        return self._compiler.compile(source, 1)(self._get_frame(frame_index))

    def expand_template(self, frame_index: int, name: bytes, arguments: bytes) -> bytes:
        title = self._site.parse_title(name.decode(), TEMPLATE)
        if title is None:
            raise ExpansionError("not a title")
        self._context.consume_budget(LOOKUP_STEPS)
        return self._compiler.transclude(
            title, _decode_arguments(arguments), self._get_frame(frame_index), 3
        )

    def call_function(self, frame_index: int, name: bytes, arguments: bytes) -> bytes:
        """Call a parser function. `arguments` are already expanded, so their braces are escaped."""
        self._context.consume_budget(LOOKUP_STEPS + PARSE_STEPS * len(arguments))
        parts = [
            value if key.isdigit() else key + _NAME_SEPARATOR + value
            for key, value in _decode_arguments(arguments.replace(b"{{", b"&#123;&#123;")).items()
        ]
        name, has_first_argument, first_argument = sanitize_lua_text(name).partition(b":")
        builder = self._compiler.find_function(name)
        if builder is None:
            raise ExpansionError("no such function")
        first_argument = (first_argument if has_first_argument else parts.pop(0)).strip()
        return builder(self._compiler, lambda frame: first_argument, parts, 3)(
            self._get_frame(frame_index)
        )

    # Pages

    def get_module_source(self, name: bytes) -> bytes | None:
        title = self._site.parse_title(name.decode())
        source = self.get_content(*_encode_title(title)) if title else None
        is_module = title and (title.namespace == MODULE or title.name.endswith(".json"))
        if title and is_module and source is None:
            self._context.missing_names.append(self._compiler.get_label(title))
        return source if is_module else None

    def parse_title(self, text: bytes, namespace: int) -> tuple[int, bytes, bytes] | None:
        """Return the namespace, name and interwiki prefix of `text`, or None if it is invalid."""
        site, title_text = self._site, text.decode(errors="replace")
        prefix, colon, name = title_text.lstrip(": ").partition(":")
        prefix = prefix.strip().lower()
        if colon and prefix not in site.namespace_numbers:
            if prefix == site.language.code:
                title_text, namespace = name, MAIN
            elif prefix in get_interwiki_prefixes():
                name = name.partition("#")[0].replace("_", " ").strip()
                return (
                    (MAIN, name.encode(), prefix.encode()) if site.parse_title(title_text) else None
                )
        title = site.parse_title(title_text, namespace)
        return (*_encode_title(title), b"") if title else None

    def has_page(self, namespace: int, name: bytes) -> bool:
        self._context.consume_budget(LOOKUP_STEPS)
        return Title(int(namespace), name.decode()) in self._context.pages

    def get_content(self, namespace: int, name: bytes) -> bytes | None:
        self._context.consume_budget(LOOKUP_STEPS)
        return self._context.pages.get(Title(int(namespace), name.decode()))

    def find_redirect_target(self, namespace: int, name: bytes) -> tuple[int, bytes] | None:
        target = self._site.find_redirect_target(
            self._context.consume_budget(0, self.get_content(namespace, name) or b"")
        )
        return _encode_title(target) if target else None

    def get_content_model(self, namespace: int, name: bytes) -> bytes:
        return self._site.get_content_model(Title(int(namespace), name.decode())).encode()

    def get_page_name(self) -> bytes:
        return self._context.title.name.encode()

    def get_page_access_count(self) -> int:
        return self._context.page_access_count

    def get_page_seed(self) -> int:
        return zlib.crc32(self.get_page_name())

    def record_wikidata_access(self) -> None:
        self._context.missing_names.append("mw.wikibase")

    def get_message(self, key: bytes, code: bytes = b"") -> bytes | None:
        text = functions.get_message(self._context, key.decode(), code=code.decode())
        return None if text is None else text.encode()

    def get_site_info(self) -> dict[bytes, Any]:
        site = self._site
        namespaces = {
            number: {
                "id": number,
                "name": name,
                "displayName": name,
                "canonicalName": site.canonical_names.get(number, name),
                "aliases": [
                    alias
                    for alias, alias_number in site.aliases.items()
                    if alias_number == number != MAIN and alias != name
                ],
                "hasSubpages": site.has_subpages(number),
                "isCapitalized": site.is_capitalized(number),
                "isIncludable": True,
                "isMovable": number >= 0,
                "hasGenderDistinction": number in (2, 3),
                "isContent": number == MAIN,
                "isSubject": number < 0 or number % 2 == 0,
                "isTalk": number > 0 and number % 2 == 1,
            }
            for number, name in site.namespace_names.items()
        }
        site_info = {"siteName": site.name, "server": site.server, "scriptPath": "/w"}
        site_info |= {
            "stylePath": "/w/skins",
            "wikiId": site.database or f"{site.language.code}wiki",
        }
        return dict(
            _convert_to_lua(site_info | {"currentVersion": "1.46.0", "namespaces": namespaces})
        )

    def get_namespace_number(self, name: bytes) -> int | None:
        return self._site.namespace_numbers.get(name.decode().replace("_", " ").strip().lower())

    # Text

    def count_characters(self, text: bytes) -> int | None:
        try:
            return len(text.decode())
        except UnicodeDecodeError:
            return None

    def encode_code_points(self, *code_points: float) -> bytes:
        return "".join(chr(int(code_point)) for code_point in code_points).encode()

    def get_category(self, character: bytes) -> bytes:
        return unicodedata.category(character.decode()).encode()

    def change_case(self, case: bytes, text: bytes) -> bytes:
        return (text.decode().upper() if case == b"upper" else text.decode().lower()).encode()

    def normalize_unicode(self, form: Any, text: bytes) -> bytes:
        # Sorting a run of combining marks takes quadratic time.
        self._context.consume_budget(len(text) ** 2 // 1000)
        return unicodedata.normalize(form.decode(), text.decode()).encode()

    def escape_markup(self, text: bytes) -> bytes:
        self._context.consume_budget(PARSE_STEPS * len(text))
        return escape_markup(text.decode(errors="ignore")).encode()

    def decode_references(self, reference: bytes) -> bytes:
        return decode_references(reference.decode()).encode()

    def decode_json(self, text: bytes) -> Any:
        self._context.consume_budget(10 * len(text))
        if sum(map(text.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
            raise ExpansionError("too large")
        return _convert_to_lua(json.loads(text))

    def encode_json(self, value: bytes | float | None) -> bytes:
        decoded = value.decode() if isinstance(value, bytes) else value
        return json.dumps(decoded, ensure_ascii=False).encode()

    def hash_text(self, algorithm: bytes, text: bytes) -> bytes:
        if algorithm in (b"crc32", b"crc32b"):
            return b"%08x" % zlib.crc32(text)
        return hashlib.new(algorithm.decode().replace("-", "_"), text).hexdigest().encode()

    def list_hash_algorithms(self) -> list[bytes]:
        return HASH_ALGORITHMS.encode().split()

    def evaluate_expression(self, text: bytes) -> bytes:
        self._context.consume_budget(PARSE_STEPS * len(text))
        return functions.FUNCTIONS["#expr"](self._context, text.decode()).encode()

    # Languages and time

    def get_content_language(self) -> bytes:
        return self._site.language.code.encode()

    def get_language_name(self, code: bytes, target: bytes) -> bytes:
        return get_language_name(code.decode().lower(), target.decode()).encode()

    def list_language_names(self, target: bytes) -> dict[bytes, bytes]:
        self._context.consume_budget(20_000)
        return _list_language_names(
            target.decode() if target.decode() in list_language_codes() else ""
        )

    def format_bcp47(self, code: bytes) -> bytes:
        self._context.consume_budget(PARSE_STEPS * len(code))
        return format_bcp47(code.decode()).encode()

    def list_fallbacks(self, code: bytes, is_strict: bool) -> list[bytes]:
        codes = dict.fromkeys(self._get_language(code).fallbacks + ([] if is_strict else ["en"]))
        return [fallback.encode() for fallback in codes if fallback.encode() != code]

    def is_right_to_left(self, code: bytes) -> bool:
        return self._get_language(code).is_right_to_left

    def format_number(self, code: bytes, number: float, grouped: bool) -> bytes:
        text = str(number) if isinstance(number, int) else expressions.format_value(number)
        return self._get_language(code).format_numbers(text, grouped=grouped).encode()

    def parse_number(self, code: bytes, text: bytes) -> bytes:
        return self._get_language(code).parse_number(text.decode()).encode()

    def format_date(self, code: bytes, date_format: bytes, date: bytes) -> bytes:
        self._context.consume_budget(LOOKUP_STEPS + PARSE_STEPS * len(date_format))
        timestamp = dates.parse_date(date.decode(), self._context.now)
        return dates.format_date(date_format.decode(), timestamp, self._get_language(code)).encode()

    def choose_plural(self, code: bytes, count: float, *forms: bytes) -> bytes:
        self._context.consume_budget(LOOKUP_STEPS)
        texts = [form.decode() for form in forms]
        return functions.choose_plural(self._get_language(code), count, texts).encode()

    def format_duration(self, code: bytes, count: int, unit: bytes) -> bytes:
        self._context.consume_budget(5 * LOOKUP_STEPS)
        return self._get_language(code).format_duration(count, unit.decode()).encode()

    def get_timestamp(self, *date: float) -> float:
        """Return the Unix time of `date` (year, month, day, hour, minute, second), or of now."""
        if not date:
            return self._context.now.timestamp()
        # Python has no years before 1, but the calendar repeats every 400.
        cycles, months = divmod(12 * (int(date[0]) - 2000) + int(date[1]) - 1, 12 * 400)
        month = datetime(2000 + months // 12, months % 12 + 1, 1, tzinfo=UTC)
        days = cycles * DAYS_IN_400_YEARS + date[2] - 1
        return month.timestamp() + 86400 * days + 3600 * date[3] + 60 * date[4] + date[5]

    def _get_frame(self, frame_index: int) -> Frame:
        frame = self.frames[frame_index] if frame_index >= 0 else self._context.root_frame
        self.parent_access_count += frame_index in self.parent_indices
        return frame

    def _get_language(self, code: bytes) -> Language:
        name = code.decode().lower()
        return get_language(name if name in list_language_codes() else "en")


def _encode_title(title: Title) -> tuple[int, bytes]:
    return title.namespace, title.name.encode()


def _decode_arguments(encoded: bytes) -> Any:
    """Decode the output of `encode_arguments` in frames.lua."""
    fields = (field.partition(_NAME_SEPARATOR) for field in encoded.split(_PART_SEPARATOR) if field)
    return {
        sanitize_lua_text(name).strip(): sanitize_lua_text(
            value if name.isdigit() else value.strip()
        )
        for name, _, value in fields
    }


def _convert_to_lua(value: Any) -> Any:
    """Convert JSON-like data for Lua: strings to bytes, and integer-like keys to integers."""
    if isinstance(value, dict):
        keys = (_convert_to_lua(key) for key in value)
        converted_keys = (
            int(key) if isinstance(key, bytes) and _INTEGER.fullmatch(key) else key for key in keys
        )
        return dict(zip(converted_keys, map(_convert_to_lua, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_convert_to_lua, value))
    if isinstance(value, int) and abs(value) > 1 << 53:
        return float(value)
    return value.encode(errors="replace") if isinstance(value, str) else value


@cache
def _list_language_names(target: str) -> dict[bytes, bytes]:
    names = ((code, get_language_name(code, target)) for code in list_language_codes())
    return {code.encode(): name.encode() for code, name in names if name}

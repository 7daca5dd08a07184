"""The Jinja environment and filters of the report and the dataset card."""

import hashlib
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any
from unicodedata import bidirectional

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from ruamel.yaml import YAML

from tokenmill.corpus.filter.language.codes import UNKNOWN_LANGUAGE
from tokenmill.proxy.ranking import format_verdict, rank_tokenizers
from tokenmill.report.inputs import RawFile
from tokenmill.utils.formatting import (
    escape_unprintable,
    format_bytes,
    format_count,
    format_duration,
)


def create_environment(**options: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("tokenmill.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters |= {
        "isolate_direction": isolate_direction,
        "bytes": format_bytes,
        "code_spans": format_code_spans,
        "count": format_count,
        "dense": remove_blank_lines,
        "fingerprint": compute_listing_hash,
        "language": get_language_name,
        "number": format_number,
        "percent": format_percent,
        "rank_tokenizers": rank_tokenizers,
        "seconds": format_seconds,
        "share": format_share,
        "token": format_token_text,
        "verdict": format_verdict,
        "yaml": format_yaml,
    }
    return environment


def format_number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def format_percent(fraction: float | None, digits: int = 1) -> str:
    """Never round up to 100%: a tokenizer that corrupts one document in 500 is not lossless."""
    if fraction is None:
        return "–"
    return f"{min(fraction, 1 - 0.01 / 10**digits) if fraction < 1 else fraction:.{digits}%}"


def format_share(part: float, whole: float = 1) -> str:
    """Return `part` as a percentage of `whole`. Only an empty part reads as 0%."""
    fraction = part / whole if whole else 0
    if 0 < fraction < 0.0001:
        return "<0.01%"
    digits = 0 if fraction >= 0.1 or not fraction else 1 if fraction >= 0.00095 else 2
    return format_percent(fraction, digits)


def format_code_spans(text: str) -> Markup:
    """Escape `text` as HTML, and make a `code` element of each span between backticks."""
    return Markup(re.sub("`([^`]*)`", r"<code>\1</code>", escape(text)))


def remove_blank_lines(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n", text)


def format_seconds(value: float) -> str:
    return f"{value:.1f} s" if value < 60 else format_duration(value)


def isolate_direction(name: str) -> str:
    """Append a left-to-right mark to a right-to-left name, so it does not reorder later text."""
    return name + "\N{LEFT-TO-RIGHT MARK}" * (bidirectional(name[-1:] or " ") in ("R", "AL"))


def format_token_text(text: str) -> str:
    """Return a token on one line, with visible whitespace and escaped control characters."""
    return escape_unprintable(text.translate({ord(" "): "␣", ord("\n"): "↵", ord("\t"): "⇥"}))


def get_language_name(code: str) -> str:
    from babel import Locale

    if code == UNKNOWN_LANGUAGE:
        return "unidentified"
    return str(Locale("en").languages.get(code.split("-")[0], code))


def compute_listing_hash(files: Iterable[RawFile]) -> str:
    """Return the SHA-256 of the `sha256sum` listing of `files`."""
    return hashlib.sha256(format_listing(files).encode()).hexdigest()


def format_listing(files: Iterable[RawFile]) -> str:
    return "".join(f"{file.sha256}  {file.origin}\n" for file in files)


def format_yaml(values: Mapping[str, Any]) -> str:
    """Serialize as YAML 1.1, which Snakemake reads. There, the language code `no` needs quotes."""
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.version, writer.default_flow_style, writer.width = (1, 1), False, 1000
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.ignore_aliases = lambda _: True
    writer.dump(values, text)
    return text.getvalue().partition("---\n")[2]

"""Settings for web text, and the file names that it matches."""

from dataclasses import dataclass, replace
from typing import Literal

from tokenmill.documents.text_input.settings import FORMATS_BY_SUFFIX, TEXT_FILES, TextSettings
from tokenmill.settings import setting
from tokenmill.utils.suffixes import strip_compression

_WEB_SUFFIXES = tuple(s for s, name in FORMATS_BY_SUFFIX.items() if name in ("html", "warc"))


@dataclass(frozen=True, kw_only=True)
class WebSettings(TextSettings):
    extractor: Literal["trafilatura", "resiliparse"] = setting(
        "trafilatura",
        "Main-text extractor for HTML: trafilatura is more accurate, and resiliparse is faster.",
    )


def _is_web_file(name: str) -> bool:
    return strip_compression(name).endswith(_WEB_SUFFIXES) or TEXT_FILES.matches(name)


WEB_FILES = replace(
    TEXT_FILES, description=f".warc, .wet, .html, {TEXT_FILES.description}", matches=_is_web_file
)

"""Settings of the filter. Sizes are UTF-8 bytes, which are comparable across scripts."""

from dataclasses import dataclass
from typing import Annotated, Any

from tokenmill.corpus.filter.language_codes import validate_language_code
from tokenmill.settings import Range, Settings, setting


def _parse_language_option(values: tuple[str, ...]) -> tuple[str, ...]:
    """Split comma-separated `values`. The value `any` stands for the empty tuple."""
    codes = tuple(code.strip() for value in values for code in value.split(","))
    return () if "any" in codes else codes


@dataclass(frozen=True, kw_only=True)
class FilterSettings(Settings):
    languages: tuple[str, ...] = setting(
        ("es",),
        "Codes of the languages to keep; an empty list (on the command line, `any`) keeps all.",
        flag="--language",
        metavar="CODE",
        parse_option=_parse_language_option,
    )
    reference: tuple[str, ...] = setting(
        (), "Text files or documents directories from which to learn a language.", metavar="FILE"
    )
    repair: bool | None = setting(
        None,
        "Repair mojibake, entities, stray markup, Base64 and repeated lines; "
        "by default, in `web` and `text` sources.",
    )
    mask: bool | None = setting(
        None, "Replace personal data with examples; by default, in `web` and `text` sources."
    )
    min_foreign_bytes: Annotated[int, Range(50)] = setting(
        300, "Keep a shorter passage in another language, as a quotation."
    )
    min_foreign_share: Annotated[float, Range(0.5, 1)] = setting(
        0.85, "Remove a passage if at least this fraction is in other languages."
    )
    min_document_bytes: Annotated[int, Range(1)] = setting(40, "Drop a shorter document.")
    min_letter_share: Annotated[float, Range(0, 1)] = setting(
        0.4, "Drop a document with a lower fraction of letters, whitespace excluded."
    )
    max_damaged_share: Annotated[float, Range(0, 1)] = setting(
        0.05,
        "Drop a document with a higher fraction of control, unassigned and replacement characters.",
    )
    quality: bool | None = setting(
        None, "Score documents, and drop menus, spam and noise; by default, in `web` sources."
    )
    min_quality: Annotated[float, Range(0, 1)] = setting(
        0.5, "Drop a document with a lower quality score."
    )
    url_blocklist: tuple[str, ...] = setting(
        (), "Files of domains and URL prefixes whose documents to drop.", metavar="FILE"
    )
    extra: dict[str, Any] = setting(
        {},
        "Settings of plugin filters, by filter name; false switches one off.",
        metavar="NAME=JSON",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.languages != FilterSettings.languages:  # avoids loading locale data by default
            for code in self.languages:
                validate_language_code("languages", code)

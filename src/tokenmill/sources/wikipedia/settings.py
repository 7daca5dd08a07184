"""Settings and file name patterns for MediaWiki dumps."""

import re
from dataclasses import dataclass
from typing import Literal

from tokenmill.settings import SettingError, Settings, setting
from tokenmill.utils.input_files import FileKind
from tokenmill.utils.suffixes import is_archive, is_compressed

_DUMP = re.compile(r"\.xml(-p\d+p\d+)?$")
_NOT_PAGES = re.compile(r"multistream-index|\.(txt|sql|json|jsonl|ndjson)\.|-rss\.xml$")


def _is_dump_file(name: str) -> bool:
    is_candidate = _DUMP.search(name) or is_compressed(name) or is_archive(name)
    return bool(is_candidate and not _NOT_PAGES.search(name))


DUMP_FILES = FileKind("MediaWiki dumps (.xml, plain or compressed)", _is_dump_file)

Variant = Literal["zh-hans", "zh-hant", "zh-cn", "zh-tw", "zh-hk", None]


@dataclass(frozen=True, kw_only=True)
class WikipediaSettings(Settings):
    namespaces: tuple[int, ...] = setting(
        (0,),
        "Namespaces to keep: 0 is articles; Spanish Wikipedia has its lists in 104.",
        flag="--namespace",
        metavar="NUMBER",
    )
    variant: Variant = setting(
        None, "Script to convert a Chinese wiki to; if unset, pages are not converted."
    )
    templates: dict[str, str] = setting(
        {},
        "Wikitext by template name (or Lua by Module:Name), which overrides the dump's.",
        flag="--template",
        metavar="NAME=WIKITEXT",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.namespaces or min(self.namespaces) < 0:
            raise SettingError("namespaces", "expected one or more numbers >= 0; articles are in 0")
        for name in self.templates:
            if not name.strip() or re.search(r"[#<>\[\]{|}\n]", name):
                raise SettingError("templates", f"{name!r} is not a valid template name")

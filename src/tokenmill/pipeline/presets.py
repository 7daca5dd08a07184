"""Presets: params.yaml with a few values changed, for a real corpus in place of the sample."""

import datetime
import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from string import Template
from typing import get_args

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.overlay import overlay
from tokenmill.settings import format_invalid_choice
from tokenmill.sources.wikipedia.settings import Variant

#: The Wikipedias whose names are not their language's code.
_WIKI_CODES = {
    "be-tarask": "be_x_old",
    "bho": "bh",
    "cbk": "cbk_zam",
    "fil": "tl",
    "gsw": "als",
    "lzh": "zh_classical",
    "nan": "zh_min_nan",
    "nb": "no",
    "nds-nl": "nds_nl",
    "nrf": "nrm",
    "rup": "roa_rup",
    "sgs": "bat_smg",
    "vro": "fiu_vro",
    "yue": "zh_yue",
}
#: The user's files by kind of source, as params.yaml is to name them.
Files = Mapping[str, Sequence[str]]
#: The sample's source of each kind, whose comments the user's takes over.
_SOURCES = {"wikipedia": "wikipedia", "gutenberg": "books", "text": "notes"}


def preset_params(
    template: Path, preset: str | None, language: str | None, files: Files | None = None
) -> str:
    """The text of params.yaml, from the top level of a checkout or its copy in a wheel."""
    folder = template / "workflow/presets"
    params = (template / "params.yaml").read_text("utf-8")
    if preset is not None and language is not None:
        raise TokenmillError("give --preset or --language, not both: a preset has its language")
    if preset is not None and files:
        raise TokenmillError("give --preset or files, not both; params.yaml can add more sources")
    if preset is not None:
        changes = _read_preset(folder, preset)
    elif language is not None:
        values = _language_values(language)
        wikipedia, others = (
            Template((folder / name).read_text("utf-8")).substitute(values)
            for name in ("_wikipedia.yaml", "_language.yaml")
        )
        changes = (_own_sources(files, values["variant"]) if files else wikipedia) + others
    elif files:
        changes = _own_sources(files, "null")
    else:
        return params
    return f"{_heading(changes)}#\n{overlay(params, changes)}"


def _own_sources(files: Files, variant: str) -> str:
    lines = ["# Made by `tokenmill init` for your own files.", "sources:"]
    for kind, name in _SOURCES.items():
        if kind not in files:
            lines.append(f"  {name}: null")
            continue
        paths = json.dumps(files[kind], ensure_ascii=False).replace("#", r"\u0023")
        lines += [f"  {name}:", f"    paths: {paths}"]
        lines += [f"    variant: {variant}"] * (kind == "wikipedia")
    return "".join(f"{line}\n" for line in lines)


def _read_preset(folder: Path, name: str) -> str:
    names = sorted(path.stem for path in folder.glob("[!_]*.yaml"))
    if name not in names:
        raise TokenmillError(f"--preset: {format_invalid_choice(name, names)}")
    text = (folder / f"{name}.yaml").read_text("utf-8")
    if not (extends := re.search(r"^extends: (.+)\n", text, re.M)):
        return text
    parent = _read_preset(folder, extends[1])
    return _heading(text) + overlay(parent.removeprefix(_heading(parent)), text[extends.end() :])


def _heading(text: str) -> str:
    return "".join(takewhile(lambda line: line.startswith("#"), text.splitlines(keepends=True)))


def _language_values(given: str) -> dict[str, str]:
    tag = given.lower().replace("_", "-")
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8})*", tag):
        raise TokenmillError(f"--language: {given!r} is not a code such as pt, eu or zh-hans")
    code = tag.split("-")[0]
    phrases = _phrases(tag)
    return {
        "language": code,
        "wiki": f"{_WIKI_CODES.get(tag) or _WIKI_CODES.get(code, code)}wiki",
        "variant": tag if tag in get_args(Variant) else "null",
        "probes": json.dumps([*phrases, "fine tuning"], ensure_ascii=False),
        "phrase": json.dumps(phrases[-1], ensure_ascii=False),
    }


def _phrases(tag: str) -> list[str]:
    """A little text in the language, from Unicode's locale data: its own name, and a date."""
    from babel import Locale, UnknownLocaleError
    from babel.dates import format_date

    try:
        locale = Locale.parse(tag, sep="-")
    except UnknownLocaleError, ValueError:
        return ["Wikipedia"]
    date = format_date(datetime.date(2001, 1, 15), "full", locale)
    return [locale.get_language_name() or "Wikipedia", date]

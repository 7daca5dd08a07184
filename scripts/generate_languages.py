"""Regenerate src/tokenmill/wikitext/languages.jsonl from Debian's MediaWiki.

    apt-get install php-cli && apt-get download mediawiki/sid mediawiki-classes/sid
    for deb in mediawiki*.deb; do dpkg -x $deb root; done
    python scripts/generate_languages.py root/usr/share/mediawiki

A dump does not include its language's magic words or number formats. The output has that data,
one line per language, with only the differences from its fallback languages. It was collected by
MediaWiki's contributors and the translators of translatewiki.net.

The package provides MediaWiki's own files and the siteinfo of 20 Wikipedias, which has the magic
words of Wikimedia's extensions. language_additions.toml has data that is newer than the package.
"""

import argparse
import calendar
import json
import re
import subprocess
import tomllib
from collections import ChainMap
from pathlib import Path
from typing import Any

OUTPUT_PATH = Path(__file__).parents[1] / "src/tokenmill/wikitext/languages.jsonl"
ADDITIONS_PATH = Path(__file__).with_name("language_additions.toml")

PHP_SCRIPT = r"""
$root = $argv[1];
require "$root/includes/AutoLoader.php";
require "$root/includes/Defines.php";
require "$root/vendor/autoload.php";
function read_variables($file) { require $file; return get_defined_vars(); }
$config = ['version' => MW_VERSION, 'names' => MediaWiki\Languages\Data\Names::NAMES];
$config['converted'] = MediaWiki\Language\LanguageConverter::$languagesWithVariants;
foreach (array_keys($config['names']) as $code) {
    $config['bcp47'][$code] = MediaWiki\Language\LanguageCode::bcp47($code);
}
foreach (glob("$root/languages/messages/Messages*.php") as $file) {
    $code = strtolower(strtr(substr(basename($file, '.php'), 8), '_', '-'));
    $config['core'][$code] = read_variables($file);
}
foreach (['ParserFunctions/ParserFunctions.i18n.magic', 'Scribunto/Scribunto.magic',
          'Scribunto/Scribunto.namespaces', 'CategoryTree/CategoryTree.i18n.magic',
          'DiscussionTools/DiscussionTools.magic'] as $name) {
    $config['extensions'][] = read_variables("$root/extensions-core/$name.php");
}
echo json_encode($config, JSON_FORCE_OBJECT | JSON_INVALID_UTF8_IGNORE);
"""
MONTHS = [name.lower() for name in calendar.month_name[1:]]
DAYS = [calendar.day_name[number - 1].lower() for number in range(7)]
HEBREW_MONTHS = [f"hebrew-calendar-m{number}" for number in (*range(1, 13), "6a", "6b")]
CALENDAR = {
    "months": [name.replace("may", "may_long") for name in MONTHS],
    "months_genitive": [f"{name}-gen" for name in MONTHS],
    "months_short": [name[:3] for name in MONTHS],
    "months_iranian": [f"iranian-calendar-m{number}" for number in range(1, 13)],
    "months_hijri": [f"hijri-calendar-m{number}" for number in range(1, 13)],
    "months_hebrew": HEBREW_MONTHS,
    "months_hebrew_genitive": [f"{name}-gen" for name in HEBREW_MONTHS],
    "days": DAYS,
    "days_short": [name[:3] for name in DAYS],
}
MESSAGES = ["and", "colon-separator", "comma-separator", "ellipsis", "parentheses"]
MESSAGES += ["semicolon-separator", "word-separator"]
SETTINGS = {
    "digits": "digitTransformTable",
    "separators": "separatorTransformTable",
    "grouping": "digitGroupingPattern",
    "min_grouping": "minimumGroupingDigits",
    "rtl": "rtl",
    "formality": "formalityIndex",
}
#: Unused image options, and options of functions that produce no text.
UNUSED_WORDS = re.compile(
    r"img_(?!thumbnail|manualthumb|framed|left|right|center|none)"
    r"|(defaultsort|displaytitle|pagesincategory)_"
)


def get_fallbacks(code: str, config: dict[str, Any]) -> list[str]:
    return str(config["core"].get(code, {}).get("fallback") or "").replace(",", " ").split()


def collect_namespaces(code: str, config: dict[str, Any]) -> dict[str, int]:
    """Return the namespace number of each name and alias that the language defines."""
    core = config["core"].get(code, {})
    definitions = [(core.get("namespaceNames", {}), core.get("namespaceAliases", {}))]
    definitions += [
        tuple(
            extension.get(key, {}).get(code, {}) for key in ("namespaceNames", "namespaceAliases")
        )
        for extension in config["extensions"].values()
    ]
    return {
        name.replace("_", " "): int(number)
        for names, aliases in definitions
        for name, number in [*zip(names.values(), names, strict=True), *aliases.items()]
        if name and "$1" not in name and str(number).lstrip("-").isdigit()
    }


def resolve_date_formats(code: str, config: dict[str, Any]) -> dict[str, str]:
    """Return the formats of {{#timef:}}; empty if the language inherits all of them."""
    chain = [
        config["core"].get(fallback, {}) for fallback in (code, *get_fallbacks(code, config), "en")
    ]
    if not chain[0].keys() & {"dateFormats", "defaultDateFormat"}:
        return {}
    style = next(core["defaultDateFormat"] for core in chain if "defaultDateFormat" in core)
    style = style.removesuffix(" or mdy")
    formats = ChainMap(*(core.get("dateFormats", {}) for core in chain))
    return {
        kind: formats.get(f"{style} {kind}") or formats[f"{style} date"]
        for kind in ("time", "date", "both", "pretty")
    }


def add_words(rows: dict[str, Any], code: str, words: dict[str, list[Any]]) -> None:
    """Add to `rows[code]` the spellings in `words` that it neither has nor inherits."""
    chain = [rows.get(fallback, {}) for fallback in (code, *rows[code].get("fallbacks", []), "en")]
    for word, (is_case_sensitive, *spellings) in words.items():
        known_spellings = {name for row in chain for name in row.get("words", {}).get(word, [])}
        new_spellings = [name for name in spellings if name not in known_spellings]
        if new_spellings and not UNUSED_WORDS.match(word):
            entry = rows[code].setdefault("words", {}).setdefault(word, [is_case_sensitive])
            entry += new_spellings


def read_siteinfo_words(root: Path) -> dict[str, dict[str, list[Any]]]:
    """Return the magic words of each Wikipedia whose siteinfo Parsoid bundles, by language."""
    words = {}
    for path in sorted(root.glob("vendor/wikimedia/parsoid/baseconfig/*wiki.json")):
        siteinfo = json.loads(path.read_bytes())["query"]
        words[siteinfo["general"]["lang"]] = {
            word["name"]: [int(word["case-sensitive"]), *word["aliases"]]
            for word in siteinfo["magicwords"]
        }
    return words


def collect_language_data(code: str, config: dict[str, Any], root: Path) -> dict[str, Any]:
    core = config["core"].get(code, {})
    # English has only Pig Latin, which is for tests.
    has_variants = code in config["converted"].values() and code != "en"
    namespaces = collect_namespaces(code, config)
    for variant in sorted(config["core"]) if has_variants else ():
        if variant.startswith(f"{code}-"):
            namespaces = collect_namespaces(variant, config) | namespaces
    words = dict(core.get("magicWords", {}))
    for extension in config["extensions"].values():
        words |= extension.get("magicWords", {}).get(code, {})

    path = root / f"languages/i18n/{code}.json"
    messages = json.loads(path.read_bytes()) if path.exists() else {}
    data = {
        "code": code,
        "name": config["names"].get(code),
        "fallbacks": get_fallbacks(code, config),
        "bcp47": tag if (tag := config["bcp47"].get(code)) != code else None,
        "has_variants": has_variants,
        "namespaces": namespaces,
        # A word's first entry is 1 if it is case-sensitive.
        "words": {
            word: [int(entry["0"]), *list(entry.values())[1:]]
            for word, entry in sorted(words.items())
            if not UNUSED_WORDS.match(word)
        },
        "messages": {key: messages[key] for key in MESSAGES if key in messages},
        "date_formats": resolve_date_formats(code, config),
    }
    for field, keys in CALENDAR.items():
        data[field] = {str(n): messages[key] for n, key in enumerate(keys) if key in messages}
    settings = {field: core[name] for field, name in SETTINGS.items() if core.get(name) is not None}
    return {field: value for field, value in data.items() if value} | settings


def main() -> None:
    parser = argparse.ArgumentParser(description="Regenerate languages.jsonl.")
    parser.add_argument("mediawiki", type=Path, help="the directory usr/share/mediawiki")
    root = parser.parse_args().mediawiki
    command = ["php", "-r", "define('MEDIAWIKI', 1);" + PHP_SCRIPT, root]
    config = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    credit = {
        "credit": f"Data from MediaWiki {config['version']}, Wikimedia's extensions and "
        "scripts/language_additions.toml, collected by MediaWiki's contributors and the "
        "translators of translatewiki.net. Written by scripts/generate_languages.py."
    }
    additions = tomllib.loads(ADDITIONS_PATH.read_text(encoding="utf-8"))
    codes = sorted({*config["names"], *config["core"], *additions})
    languages = {code: collect_language_data(code, config, root) for code in codes}
    for code, data in additions.items():
        add_words(languages, code, data.pop("words", {}))
        languages[code] |= data
    siteinfo_words = read_siteinfo_words(root)
    # English is first, so that no other language repeats what it inherits.
    for code in sorted(siteinfo_words, key=lambda code: code != "en"):
        add_words(languages, code, siteinfo_words[code])
    rows = [credit, *languages.values()]
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    OUTPUT_PATH.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()

"""Regenerate the built-in n-gram profiles, src/tokenmill/corpus/filter/language/profiles.parquet.

    apt-get download mediawiki/sid && dpkg -x mediawiki_*.deb root
    uv run --with wordfreq python scripts/generate_language_profiles.py root/usr/share/mediawiki

The file holds rounded frequencies of hashed character 4-grams, and no text. They are counted in:

- the interface messages of MediaWiki 1.43 and its bundled extensions, by the translators of
  translatewiki.net (GPL-2.0-or-later);
- the word frequency lists of wordfreq 3.1, by Robyn Speer (CC BY-SA 4.0,
  https://doi.org/10.5281/zenodo.7199437), which draw on Wikipedia, OpenSubtitles, SUBTLEX,
  NewsCrawl, GlobalVoices, Google Books Ngrams, OSCAR, Twitter and Reddit.
"""

import argparse
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import wordfreq

from tokenmill.corpus.filter.language.codes import parse_language_tag
from tokenmill.corpus.filter.language.ngrams import count_ngrams
from tokenmill.corpus.filter.language.profiles import (
    PROFILES_PATH,
    Frequencies,
    Profile,
    write_profiles,
)
from tokenmill.corpus.filter.language.scripts import find_scripts, get_default_scripts
from tokenmill.utils.string_array import compute_offsets

MIN_NGRAM_COUNT = 8000
MAX_MESSAGE_BUCKETS, MAX_PROSE_BUCKETS = 5000, 12_000
#: wordfreq gives relative frequencies, which are scaled to a text of this many words.
PROSE_WORD_COUNT = 1_000_000
#: Technical messages, which only the largest languages have, and files that are not a language.
EXCLUDED_DIRECTORIES = {"api", "exif", "installer"}
EXCLUDED_TAGS = {"qqq", "en-x-piglatin"}
#: Translators copy messages from these languages without translating them.
SOURCE_LANGUAGES = ["en", "ru", "es", "fr", "de", "pt", "it", "nl", "id", "tr", "fa", "ar", "hi"]
#: wordfreq has one list for these, in the Latin script.
WORDFREQ_CODES = {"bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}

MARKUP = re.compile(
    r"<(code|kbd|nowiki|pre|samp|var)>.*?</\1>|<[^>]*>|\{\{[^|{}]*\|?|\[\[[^|\]]*\||&\w+;"
    r"|https?://\S+|\$\d+|[A-Za-z]*[$_=][A-Za-z]*",
    re.DOTALL,
)


def read_messages(root: Path) -> dict[str, set[str]]:
    """Return the translated messages without their markup, by language tag."""
    messages = defaultdict[str, set[str]](set)
    for path in root.rglob("*.json"):
        parts = set(path.relative_to(root).parts)
        if "i18n" in parts and not parts & EXCLUDED_DIRECTORIES and path.stem not in EXCLUDED_TAGS:
            for key, message in json.loads(path.read_bytes()).items():
                if isinstance(message, str) and not key.startswith("api"):
                    messages[path.stem].add(unicodedata.normalize("NFC", MARKUP.sub(" ", message)))
    copies = set[str]()
    for tag in [*SOURCE_LANGUAGES, *sorted(messages.keys() - SOURCE_LANGUAGES)]:
        messages[tag] -= copies
        if tag in SOURCE_LANGUAGES:  # a short message can be the same in two languages
            copies |= {message for message in messages[tag] if tag == "en" or len(message) > 25}
    return messages


def compute_frequencies(multipliers: Mapping[str, float], max_size: int) -> Frequencies:
    texts = [text.encode() for text in multipliers]
    offsets = compute_offsets(np.array(list(map(len, texts)), np.int64))
    counts = count_ngrams(b"".join(texts), offsets, np.array(list(multipliers.values()), float))
    return Frequencies.from_counts(counts, max_size)


def build_profile(language: str, script: str, messages: set[str]) -> Profile:
    default_scripts = get_default_scripts(language)
    other_scripts = sorted(default_scripts - {script}) if script in default_scripts else []
    frequencies = compute_frequencies(dict.fromkeys(messages, 1), MAX_MESSAGE_BUCKETS)
    profile = Profile(language, (script, *other_scripts), frequencies)
    if (code := WORDFREQ_CODES.get(language, language)) in wordfreq.available_languages("small"):
        words = wordfreq.get_frequency_dict(code, "small")
        if find_scripts("".join(words))[0] in profile.scripts:
            counts = {word: frequency * PROSE_WORD_COUNT for word, frequency in words.items()}
            return profile._replace(prose=compute_frequencies(counts, MAX_PROSE_BUCKETS))
    return profile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("mediawiki_directory", type=Path)
    groups = defaultdict[tuple[str, str], set[str]](set)
    for tag, messages in read_messages(parser.parse_args().mediawiki_directory).items():
        if scripts := find_scripts("".join(messages)):
            groups[parse_language_tag(tag)[0], scripts[0]] |= messages
    profiles = [build_profile(*key, messages) for key, messages in sorted(groups.items())]
    profiles = [each for each in profiles if each.messages.ngram_count >= MIN_NGRAM_COUNT]
    write_profiles(profiles, PROFILES_PATH)
    print(f"{len(profiles)} profiles of {len({each.language for each in profiles})} languages")


if __name__ == "__main__":
    main()

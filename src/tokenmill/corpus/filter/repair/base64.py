"""Base64: data URIs, unbroken runs, and blocks wrapped as in MIME."""

import re

from tokenmill.corpus.filter.repair.code import FENCED_BLOCK, SpanSet
from tokenmill.corpus.filter.repair.removal import apply_removals

#: A shorter run may be a key, a hash or an example that the text refers to.
MIN_RUN_LENGTH = 120
#: Base64 has about 40% of capitals, and a path or a name in camel case about 12%.
MIN_CAPITAL_FRACTION = 0.2
TRIGGERS = "[A-Za-z0-9+/]{24}", ";bas"
PREFILTER = "[A-Za-z0-9+/]{60}|;base64,"

_ALPHABET = "[A-Za-z0-9+/]"
_DATA_URI = rf"data:[\w.+/=;-]{{0,100}};base64,{_ALPHABET}{{16,}}+"
_DATA_URI += rf"(?:\r?\n{_ALPHABET}{{40,}}+)*+(?:\r?\n{_ALPHABET}++=)?=*+"
_BASE64 = re.compile(
    rf"!\[[^\[\]\n]*+\]\(<?{_DATA_URI}>?(?: \"[^\"\n]*+\")?\)"  # a Markdown image
    rf"|^\[[^\[\]\n]++\]: <?{_DATA_URI}>?"  # the definition of a Markdown reference
    rf"|<img [^<>]{{0,300}}?{_DATA_URI}[^<>]*+>|{_DATA_URI}"
    rf"|(?<![\w+/=?&%.~-])(?P<run>{_ALPHABET}{{60,}}+(?:\s{{1,9}}+{_ALPHABET}{{60,}}+)*+"
    rf"(?:\r?\n(?:{_ALPHABET}++=|(?:{_ALPHABET}{{4}}){{2,}}+(?=\r?$)(?<![a-z]{{6}})))?=*+)",
    re.MULTILINE | re.ASCII,
)


def remove_base64(text: str, *, is_web: bool) -> tuple[str, int]:
    """Return `text` without the Base64 outside fenced code, and the number of removals."""
    protected = SpanSet(text, [FENCED_BLOCK])
    removals = [
        (*match.span(), "")
        for match in _BASE64.finditer(text)
        if match.start() not in protected and (not match["run"] or _is_encoded(match["run"]))
    ]
    return apply_removals(text, removals), len(removals)


def _is_encoded(run: str) -> bool:
    """Digits, hexadecimal, DNA and words without spaces lack one of the three classes."""
    has_classes = all(re.search(pattern, run) for pattern in ("[G-Z]", "[g-z]", "[0-9]"))
    has_capitals = sum(map(str.isupper, run)) >= MIN_CAPITAL_FRACTION * len(run)
    return len(run) >= MIN_RUN_LENGTH and has_classes and has_capitals

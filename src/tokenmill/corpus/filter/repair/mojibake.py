"""UTF-8 that was decoded with a single-byte encoding. ftfy judges and repairs the suspect lines."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.corpus.filter.repair.code import FENCED_BLOCK, INLINE_CODE

#: Those that ftfy tries, besides Windows-1252. That and the C1 characters cover Latin-1.
_OTHER_ENCODINGS = (
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1257",
    "iso8859-2",
    "mac-roman",
    "cp437",
)


_CONTINUATION, _LATIN_LEAD, _CYRILLIC_OR_GREEK_LEAD = (
    range(0x80, 0xC0),
    range(0xC2, 0xC6),
    range(0xCE, 0xD2),
)


def _decode_bytes(values: Iterable[int], *encodings: str) -> str:
    """Return a character class of `values` in `encodings`; an unassigned byte gives U+FFFD."""
    characters = "".join(bytes(values).decode(encoding, "replace") for encoding in encodings)
    return f"[{''.join(dict.fromkeys(characters))}]"


def _build_sequences(*encodings: str) -> tuple[str, str, str]:
    """Return patterns for a Latin letter, a punctuation mark, and two Cyrillic or Greek letters."""
    continuation = _decode_bytes(_CONTINUATION, *encodings)
    return (
        _decode_bytes(_LATIN_LEAD, *encodings) + continuation,
        _decode_bytes([0xE2], *encodings) + _decode_bytes([0x80, 0x82], *encodings),
        2 * (_decode_bytes(_CYRILLIC_OR_GREEK_LEAD, *encodings) + continuation),
    )


_CP1252_CONTINUATION = _decode_bytes(_CONTINUATION, "cp1252")
_CP1252_SEQUENCES = (
    *("[\x80-\x9f]", "[ÃÂ] "),
    *(f"[Â-ß]{_CP1252_CONTINUATION}", f"[à-ô]{_CP1252_CONTINUATION}{{2}}"),
)
TRIGGERS = (*_CP1252_SEQUENCES, *_build_sequences(*_OTHER_ENCODINGS))
#: In the other encodings, ordinary words have single pairs of lead and continuation bytes.
PREFILTER = "|".join(_CP1252_SEQUENCES) + "".join(
    f"|[A-Za-z]{latin}|{latin}[a-z]|{punctuation}|{cyrillic_or_greek}"
    for latin, punctuation, cyrillic_or_greek in map(_build_sequences, _OTHER_ENCODINGS)
)


def repair_mojibake(text: str, *, is_web: bool) -> tuple[str, int]:
    """Return the repaired text and the number of lines that changed."""
    if text.isascii():
        return text, 0
    lines, count = text.split("\n"), 0
    # A manual quotes mojibake as code.
    prose = FENCED_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)
    is_suspect = pc.match_substring_regex(
        pa.array(INLINE_CODE.sub("", prose).split("\n")), PREFILTER
    )
    for index in pc.indices_nonzero(is_suspect).to_pylist():
        import ftfy  # on use, since it takes 50 ms

        repaired = ftfy.fix_encoding(lines[index])
        count += repaired != lines[index]
        lines[index] = repaired
    return "\n".join(lines), count

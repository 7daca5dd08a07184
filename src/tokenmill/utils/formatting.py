"""Formatting of sizes, durations and counts, and escaping of users' text."""

import re

# Control codes, line separators, bidirectional overrides, surrogates and noncharacters. Joiners and
# non-ASCII spaces are legitimate text.
_CONTROL_CHARACTERS = re.compile(
    "[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)


def format_bytes(byte_count: float) -> str:
    for unit, unit_bytes in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if byte_count >= unit_bytes:
            return f"{byte_count / unit_bytes:,.1f} {unit}"
    return f"{byte_count:.0f} B"


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def escape_unprintable(text: str) -> str:
    """Replace each character that fails `str.isprintable` with its escape sequence."""
    return "".join(
        character if character.isprintable() else _escape_character(character) for character in text
    )


def escape_control_characters(text: str) -> str:
    """Escape the characters that a terminal or browser interprets, except newlines and tabs."""
    return _CONTROL_CHARACTERS.sub(lambda match: escape_unprintable(match[0]), text)


def escape_line(text: object) -> str:
    """Escape control characters and newlines, and replace tabs with spaces."""
    return escape_control_characters(str(text or "")).replace("\t", " ").replace("\n", r"\n")


def collapse_whitespace(text: str) -> str:
    return escape_control_characters(" ".join(text.split()))


def _escape_character(character: str) -> str:
    r"""Return `\u00a0` for a no-break space: `\xa0` denotes one byte of a partial character."""
    return repr(character)[1:-1].replace(r"\x", r"\x" if character.isascii() else r"\u00")

"""The escape sequences of terminals (ECMA-48), such as the colours in a saved log."""

import re

ESCAPE = "\x1b"

_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]?[@-~]"  # a control sequence
    r"|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # a window title, or the target of a hyperlink
    r"|[()][0AB]|[=>])"  # a character set, or a mode of the keypad
)


def remove_escape_sequences(text: str) -> tuple[str, int]:
    """Return `text` without escape sequences, and their number."""
    return _SEQUENCE.subn("", text)

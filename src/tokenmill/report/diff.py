"""Word-level differences between two excerpts."""

from difflib import SequenceMatcher

import regex

from tokenmill.tokenizer.word_counts import WORD_PATTERN

_DIFF_TOKEN = regex.compile(rf"{WORD_PATTERN.pattern}\s*|\S\s*|\s+")

#: Spans of a text, each with a flag that is true if the compared text lacks the span.
MarkedText = list[tuple[str, bool]]


def mark_differences(left: str, right: str) -> tuple[MarkedText, MarkedText]:
    """Return both texts, marking the words and punctuation that only one of them contains."""
    left_tokens, right_tokens = (_DIFF_TOKEN.findall(text) for text in (left, right))
    matcher = SequenceMatcher(
        None, [*map(str.strip, left_tokens)], [*map(str.strip, right_tokens)], False
    )
    opcodes = matcher.get_opcodes()
    return (
        [("".join(left_tokens[start:end]), tag != "equal") for tag, start, end, _, _ in opcodes],
        [("".join(right_tokens[start:end]), tag != "equal") for tag, _, _, start, end in opcodes],
    )

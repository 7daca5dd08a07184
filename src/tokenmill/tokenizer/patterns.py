"""Pre-tokenization patterns, which split text into pieces that no merge crosses.

The first two are OpenAI's, verbatim: tokenizers 1.x recognizes them by string comparison, and
encodes three times as fast with them as with any other pattern.
"""

_WORD_START = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

O200K_PATTERN = (
    rf"{_WORD_START}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_WORD_START}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
#: The patterns by value of the `split` setting.
SPLIT_PATTERNS = {"default": O200K_PATTERN, "gpt2": GPT2_PATTERN}

#: A superword tokenizer splits only at numbers, into groups of three digits.
SUPERWORD_PATTERN = r"[0-9]{1,3}|[^0-9]+"

#: Characters that continue a word, after Unicode's word boundaries (UAX #29): the soft hyphen, the
#: Hebrew geresh, the Mongolian vowel separator, the zero-width non-joiner and joiner, and the word
#: joiner.
WORD_EXTENDERS = "\u00ad\u05f3\u180e\u200c\u200d\u2060"
#: Characters that continue a word if a letter follows: apostrophes, middle dots, the Armenian
#: abbreviation mark and the Hebrew gershayim.
WORD_JOINERS = "'\u2018\u2019\u00b7\u0387\u2027\u055f\u05f4"


def build_sentencepiece_pattern(marker: str) -> str:
    """Return a pattern for a word or a run of symbols, after an optional `marker` for a space.

    SentencePiece splits only while it trains, so a converted tokenizer has no pre-tokenizer. Digits
    match nothing, since Llama keeps them single.
    """
    letters = rf"\p{{L}}\p{{M}}{WORD_EXTENDERS}"
    return rf"{marker}?[{letters}]+|{marker}?[^{marker}{letters}\p{{N}}]+"

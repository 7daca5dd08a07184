"""Convert inline formatting that carries meaning to plain text: 10²³, H₂O, x^(n+k), 1⁄2, “a”.

The kernel in parser.py writes FORMAT and a code at the start and the end of each such element.
"""

import re
from functools import lru_cache

from tokenmill.wikitext.markup.elements import (
    CAPITALS,
    DENOMINATOR,
    FORMAT_END,
    LOWERED,
    NUMERATOR,
    OVERLINED,
    OWN_LINE,
    QUOTED,
    RAISED,
    STACKED,
)
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    BLOCK,
    BOLD,
    BREAK,
    CITATION,
    FORMAT,
    GAP,
    ZERO_WIDTH,
)

#: Longer elements are layout, not notation, and are not converted. Quotations have no limit.
MAX_NOTATION_BYTES = 200

_FORMAT, _BREAK = bytes([FORMAT]), chr(BREAK)
_INVISIBLE = bytes([ZERO_WIDTH, BOLD, CITATION])
ASIDE_GAP = f"{GAP:c}{ASIDE:c}"
_BLOCK_BOUNDARY = re.compile(b"[\n%c-%c]" % (BLOCK, ASIDE - 1))
# A charge above an atom count, as two sibling elements that a style sheet stacks.
_STACKED_ION = re.compile(r"{0}(\d*(?:[-+]|−)){0}{0}(\d+){0}".format(chr(ZERO_WIDTH)).encode())
_CONTEXT_BYTES = 24

_SCRIPTS = {
    RAISED: dict(zip("0123456789+-=()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿ", strict=True)),
    LOWERED: dict(
        zip("0123456789+-=()aehijklmnopstx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ", strict=True)
    ),
}
# The dashes that editors type as a minus sign, and the full-width forms of ASCII.
_TO_ASCII = str.maketrans(
    dict.fromkeys("−‐‑‒–—", "-") | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}
)
_OPERATORS = {RAISED: "^", LOWERED: "_"}
_CONVERTED = frozenset("^_").union(*(forms.values() for forms in _SCRIPTS.values()))
_SPACED_OPERATOR = re.compile(r"\s*([-+=])\s*")
_PADDING = re.compile(r"(\s*)(.*?)([\s.,;:]*)", re.DOTALL)
_FOOTNOTE_MARK = re.compile(
    r"(?:\[[^][]*\][\s,]*)+|(?i:not[ae] \d+|citation needed|cita requerida)"
)
_PARENTHESIZED = re.compile(r"\([^()]*\)")
_CHEMICAL_STATE = re.compile(r"(\d*) ?(\((?:aq|ac|[glsv])\))")
_RAISED_SYMBOLS = "*†‡§®©™℠°ºª′″'’?¹²³⁰⁴⁵⁶⁷⁸⁹⁺⁻ "
_TEMPERATURE_SCALE = re.compile(r"\s?[CFС](?!\w)")
_ARITHMETIC_OPERATOR = re.compile(r"\s?[·×⋅=+]")
_COMPOUND = re.compile(r".[-−+±×·/⁄\s]")
_WORD = re.compile(r"[^\W\d]{3}")
_HYPHENATED_WORD = re.compile(r"[-‑][^\W\d]\D")
_RADICALS = "√", "∛", "∜"
_SLASHES = "/", "⁄", "∕"
_ROMAN_NUMERAL = re.compile(r"(?=.)m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})")

_BASE = re.compile(r"[^\W_]+\.?$")
_NUMERAL = re.compile(r"(?:\d+|[IVXLC]+|[ivx]{2,})\.?")
_ORDINAL_SUFFIX = re.compile(
    r"st|nd|rd|th|ST|ND|RD|TH|bis|s?te[mnrs]?"
    r"|(?:e|è|er|re|[eè]re|i?[eè]me|nde?|de|(?:[dmnrtv]|er|nd|av)?[oa]|[eé]sim[oaie])s?"
    r"|[οόηήα][ςυύνι]?|ων|-?[а-я]{1,3}"
)
_VARIABLE_ORDINAL_SUFFIXES = "th", "ième", "ème", "ésimo", "ésima"
_ORDINAL_INDICATORS = {"o": "º", "a": "ª"}
_ABBREVIATIONS = frozenset(
    """
    Bd Cie Cía Da Dña Dr Dra Dre Ets Excma Excmo Fco Ilma Ilmo Jr Ma Mc Me Mgr Mlle Mlles Mme Mmes
    Mr Mrs No Nos Pr Profa Sr Sra Srta St Sta Ste Sto Vve Wm fo no nos ro
    """.split()  # noqa: SIM905
)


def convert_formats(text: bytes) -> bytes:
    """Replace each marked element of `text` with plain text, innermost first."""
    if FORMAT not in text:
        return text
    leading_text, *segments = text.split(_FORMAT)
    # An element's content is output[index:], and output[index - 1] is the text before it.
    output = [leading_text]
    open_elements: list[tuple[int, int]] = []
    sibling_format, sibling_index, sibling_content = 0, 0, b""
    for segment in segments:
        bit, following_text = segment[0] - FORMAT_END, segment[1:]
        if bit > 0:
            open_elements.append((1 << bit, len(output)))
        elif open_elements:
            format_flag, index = open_elements.pop()
            content = b"".join(output[index:])
            del output[index:]
            if sibling_index == index - 2 and _is_fraction(
                output[sibling_index - 1], sibling_format, output[-1], format_flag
            ):
                del output[sibling_index:]
                output.append(_format_fraction(b"".join(output[-3:]), sibling_content, content))
            else:
                before = output[-1]
                if sibling_index == index - 2 and len(before) < _CONTEXT_BYTES:
                    before = output[sibling_index][-_CONTEXT_BYTES:] + before  # may be the base
                output.append(_convert_element(format_flag, before, content, following_text))
            sibling_format, sibling_index, sibling_content = format_flag, len(output) - 1, content
        output.append(following_text)
    for format_flag, index in open_elements:  # an unclosed <sup> applies to the number after it
        if format_flag in _SCRIPTS and (number := re.match(rb"[-+]?\d{1,9}", output[index])):
            converted = _convert_element(format_flag, b"", number[0], b"")
            output[index] = converted + output[index][number.end() :]
    return b"".join(output)


def _decode_visible(text: bytes) -> str:
    return text.translate(None, _INVISIBLE).decode(errors="ignore")


def _convert_element(format_flag: int, before: bytes, content: bytes, after: bytes) -> bytes:
    if format_flag == QUOTED:
        nested = content.decode(errors="ignore").replace("“", "‘").replace("”", "’")
        return f"“{nested}”".encode()
    if format_flag == OWN_LINE:
        return b" %b " % content
    if len(content) > MAX_NOTATION_BYTES:
        return content
    return _convert_number(format_flag, content) or _convert_notation(
        format_flag, before[-_CONTEXT_BYTES:], content, after[:_CONTEXT_BYTES]
    )


@lru_cache(1 << 10)
def _convert_number(format_flag: int, content: bytes) -> bytes:
    """Convert a superscript or subscript of digits, which needs no context; else return b""."""
    if format_flag in _SCRIPTS and content.isdigit():
        return _format_script(format_flag, content.decode()).encode()
    return b""


def _convert_notation(format_flag: int, before: bytes, content: bytes, after: bytes) -> bytes:
    if format_flag == STACKED and (ion := _STACKED_ION.fullmatch(content)):
        content = _BREAK.encode().join(ion.groups())
    if _BLOCK_BOUNDARY.search(content) or (format_flag == STACKED and BREAK not in content):
        return content
    text = _decode_visible(content)
    if format_flag in _SCRIPTS:
        text = convert_script(format_flag, _decode_visible(before), text, _decode_visible(after))
    elif format_flag == STACKED and text.count(_BREAK) == 1:
        upper, lower = (line.strip() for line in text.split(_BREAK))
        text = "".join(
            line if line[:1] in _CONVERTED else _format_script(script, line)
            for script, line in ((LOWERED, lower), (RAISED, upper))
        )
    elif format_flag == OVERLINED and _decode_visible(before).endswith(_RADICALS):
        return content if text.isalnum() else b"(%b)" % content
    elif format_flag == OVERLINED and text.isalnum():
        text = "".join(f"{character}\N{COMBINING OVERLINE}" for character in text)
    elif format_flag == CAPITALS and _ROMAN_NUMERAL.fullmatch(text):
        text = text.upper()
    else:
        return content
    return text.encode()


def convert_script(format_flag: int, before: str, text: str, after: str) -> str:
    padded = _PADDING.fullmatch(text)
    assert padded
    leading, script, trailing = padded.groups()
    if not script.strip(_RAISED_SYMBOLS) or chr(GAP) in script:
        return text
    if format_flag == RAISED:
        if _FOOTNOTE_MARK.fullmatch(script):
            return ASIDE_GAP
        if script == "TM":
            return f"™{trailing}"
        if script in ("o", "о") and _TEMPERATURE_SCALE.match(trailing + after):
            return f"{leading}°{trailing}"
        is_exponent = len(script) == 1 and _ARITHMETIC_OPERATOR.match(trailing + after)
        if not is_exponent and (base := _BASE.search(before)) and _is_suffix(base[0], script):
            return _ORDINAL_INDICATORS.get(script, script) + trailing
    elif _HYPHENATED_WORD.match(script):
        return text
    elif state := _CHEMICAL_STATE.fullmatch(script):
        return leading + _format_script(LOWERED, state[1]) + state[2] + trailing
    has_base = bool(before[-1:].strip()) and not leading
    if _WORD.search(script) and (not has_base or script.count(" ") > 1):
        return " " * has_base + text  # small print
    is_delimited = bool(trailing) or not after[:1].isalnum()
    return leading + _format_script(format_flag, script, is_delimited=is_delimited) + trailing


def _is_suffix(base: str, script: str) -> bool:
    """Return whether raised `script` ends an ordinal or abbreviation: 1er, XIXe, n.º, Mme."""
    if _NUMERAL.fullmatch(base) and _ORDINAL_SUFFIX.fullmatch(script):
        return True
    if script in _VARIABLE_ORDINAL_SUFFIXES:  # the nth term
        return len(base) == 1
    if base.endswith("."):
        return len(base) <= 5 and script.isalpha() and script.islower()
    return base + script in _ABBREVIATIONS


def _format_script(format_flag: int, script: str, *, is_delimited: bool = False) -> str:
    """Return `script` in Unicode script characters if all exist, else as x^k, x^(n+k), x_(max)."""
    forms, compact = _SCRIPTS[format_flag], _SPACED_OPERATOR.sub(r"\1", script.translate(_TO_ASCII))
    if all(character in forms for character in compact):
        return "".join(forms[character] for character in compact)
    if (len(script) == 1 and is_delimited) or _PARENTHESIZED.fullmatch(script):
        return _OPERATORS[format_flag] + script
    return f"{_OPERATORS[format_flag]}({script})"


def _is_fraction(before: bytes, first_format: int, separator: bytes, second_format: int) -> bool:
    """Return whether two elements after `before`, around `separator`, are a fraction."""
    if len(separator) > _CONTEXT_BYTES:
        return False
    formats, visible = (first_format, second_format), _decode_visible(separator).strip()
    if formats == (RAISED, LOWERED):
        has_base = before.rstrip(_INVISIBLE)[-1:].isalpha()  # m²/ₛ
        return visible in _SLASHES and not has_base
    is_stacked = formats in (
        (NUMERATOR, DENOMINATOR),
        (OWN_LINE, DENOMINATOR),
        (NUMERATOR, OWN_LINE),
    )
    return is_stacked and visible in ("", *_SLASHES)


def _format_fraction(before: bytes, numerator: bytes, denominator: bytes) -> bytes:
    """Format a fraction, with a leading space if `before` ends with a digit: 1 1⁄2."""
    operands = (_decode_visible(operand).strip(" ") for operand in (numerator, denominator))
    fraction = "⁄".join(f"({text})" if _COMPOUND.search(text) else text for text in operands)
    previous_character = _decode_visible(before[-_CONTEXT_BYTES:]).rstrip("\N{WORD JOINER}\u200b")[
        -1:
    ]
    return f"{' ' * previous_character.isdigit()}{fraction}".encode()

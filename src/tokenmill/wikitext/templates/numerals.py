"""Roman and Hebrew numerals. A number outside their range is formatted in digits."""

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        strict=True,
    )
)
_HEBREW = dict(
    zip(
        (400, 300, 200, 100, *range(90, 0, -10), *range(9, 0, -1)),
        "תשרקצפעסנמלכיטחזוהדגבא",
        strict=True,
    )
)
_FINAL_FORMS = str.maketrans("כמנפצ", "ךםןףץ")


def format_roman(number: int) -> str:
    return _format_additive(number, _ROMAN) if 0 < number <= 10_000 else str(number)


def format_hebrew(number: int) -> str:
    if not 0 < number < 10_000:
        return str(number)
    thousands, remainder = divmod(number, 1000)
    prefix = f"{_HEBREW[thousands]}'" if thousands else ""
    if not remainder:
        return f"{prefix} {'אלף' if thousands == 1 else 'אלפים'}"
    # 15 and 16 are 9 + 6 and 9 + 7, as the usual sums would spell a name of God.
    letters = _format_additive(remainder, _HEBREW).replace("יה", "טו").replace("יו", "טז")
    leading_letters, last_letter = letters[:-1], letters[-1]
    last_letter = last_letter.translate(_FINAL_FORMS) if leading_letters or prefix else last_letter
    return prefix + (f'{leading_letters}"{last_letter}' if leading_letters else f"{last_letter}'")


def _format_additive(number: int, letters: dict[int, str]) -> str:
    numeral = ""
    for value, letter in letters.items():
        count, number = divmod(number, value)
        numeral += letter * count
    return numeral

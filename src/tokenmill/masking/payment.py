"""IBANs and payment card numbers."""

import re
from collections.abc import Iterator

import regex
from stdnum import iban, luhn
from stdnum.iso7064 import mod_97_10

from tokenmill.masking.detector import (
    LONG_NUMBER_TRIGGER,
    SEPARATOR,
    WORD_CHARACTER,
    Detector,
    Finding,
    has_label,
    is_in_url,
    is_quantity,
    zero_digits,
)
from tokenmill.masking.regions import Regions

MIN_IBAN_LENGTH = 15

_IBAN = regex.compile(
    rf"(?:(?<!{WORD_CHARACTER})|(?<=IBAN))(?P<country>[A-Za-z]{{2}})[-. ]?(?P<checksum>\d\d)"
    rf"(?:[-\s./]{{0,3}}(?P<account>[A-Za-z0-9])){{11,30}}"
)
_GAP = r"(?: ?[-.] ?|\s{1,2})"
# A necessary condition for `_CARD`, which is much faster to search for.
_CARD_DIGITS = re.compile(r"[0-9](?:[-.\s]{0,3}+[0-9]){12}")
_CARD = regex.compile(
    rf"(?<!{WORD_CHARACTER}|\d[-.,]|\+)(?:\d{{13,19}}|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}"
    rf"|\d{{4}}(?:{_GAP}\d{{4}}){{2}}{_GAP}\d{{3,4}}(?:{_GAP}\d{{3}})??)"
    rf"(?!{WORD_CHARACTER}|[-.,]\d)"
)
# Visa, Mastercard, Mir, American Express, Diners Club, JCB, and Maestro, Discover and UnionPay
_ISSUER = regex.compile(
    r"4\d{15}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:4|62)\d{17,18}"
)
_CARD_LABEL = regex.compile(
    r"(?i)card|tarjeta|targeta|cart[aeãó]|kart|visa\b|amex|\bcc\b|карт|κάρτ|カード|卡|카드|کارت|بطاق"
)
_ADJACENT_GROUP = regex.compile(r"(?<=\d{4} )\G|\G(?= \d{4}\b)")


def find_ibans(text: str, _: Regions) -> Iterator[Finding]:
    """The pattern may match past the IBAN's end, so each prefix that ends a token is validated."""
    for match in _IBAN.finditer(text, overlapped=True):
        prefix, account = match["country"] + match["checksum"], ""
        for character, end in zip(match.captures("account"), match.ends("account"), strict=True):
            account += character
            following = text[end : end + 1]
            if len(prefix + account) < MIN_IBAN_LENGTH or (
                following.isascii() and following.isalnum()
            ):
                continue
            if mod_97_10.is_valid(account + prefix) and iban.is_valid(prefix + account, False):
                start = match.start()
                yield Finding(
                    start, end, text[start : start + 2] + zero_digits(text[start + 2 : end])
                )
                break


def find_cards(text: str, _: Regions) -> Iterator[Finding]:
    for match in _CARD.finditer(text, overlapped=True) if _CARD_DIGITS.search(text) else ():
        digits = "".join(filter(str.isdigit, match[0]))
        if not luhn.is_valid(digits):
            continue
        start, end = match.span()
        if has_label(_CARD_LABEL, text, start):
            is_card = digits[0] in "23456" and (len(digits) > 13 or digits[0] == "4")
        else:
            is_in_table = _ADJACENT_GROUP.match(text, start) or _ADJACENT_GROUP.match(text, end)
            is_other = is_in_table or is_in_url(text, start) or is_quantity(text, start, end)
            is_card = bool(_ISSUER.fullmatch(digits)) and not is_other
        if is_card:
            yield Finding(start, end, zero_digits(match[0]))


IBAN_DETECTOR = Detector(
    "iban",
    find_ibans,
    (LONG_NUMBER_TRIGGER,),
    rf"[A-Za-z]{{2}}{SEPARATOR}?\d\d(?:{SEPARATOR}*[A-Za-z]){{0,6}}(?:{SEPARATOR}*\d){{5}}"
    rf"(?:{SEPARATOR}*[A-Za-z]?\d){{3}}",
)
CARD_DETECTOR = Detector("card", find_cards, (LONG_NUMBER_TRIGGER,))

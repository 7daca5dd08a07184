"""National identification numbers of persons, validated by python-stdnum."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

import regex

from tokenmill.masking.detector import (
    LONG_NUMBER_TRIGGER,
    WORD_CHARACTER,
    Detector,
    Finding,
    has_label,
    is_in_url,
    is_preceded_by,
    is_quantity,
    zero_digits,
)
from tokenmill.masking.regions import Regions

#: A shorter number needs a label: one check digit accepts a tenth of all order numbers.
MIN_UNLABELLED_DIGITS = 11
#: The most characters of a number or its name before or after its longest run of digits.
MAX_AFFIX_LENGTH = 28


class NumberFormat(NamedTuple):
    #: A module of `stdnum`. Its first two letters are the region.
    module: str
    #: A pattern for spellings that are evidence enough, with a valid checksum.
    distinctive: str = ""
    #: The length of a number of digits alone, and a pattern for its names.
    digit_count: int = 0
    label: str = ""


# After a space, the letter must not be a unit of a round figure, or the first word of a sentence.
_DNI = r"\d\d?[. ]?\d{3}[. ]?\d{3}(?:[-.]?[A-Za-z]| ?- ?[A-Z]|(?<!000) (?![AEY] [a-zß-ÿ]{3})[A-Z])"

# fmt: off
FORMATS = (
    NumberFormat("es.dni", _DNI),
    NumberFormat("es.nie", r"[XYZxyz][-. ]?\d[. ]?\d{3}[. ]?\d{3}[-. ]?[A-Za-z]"),
    NumberFormat("es.ccc", r"\d{4}[- ]?\d{4}[- ]?\d\d[- ]?\d{10}", 20, "cuenta|ccc|compte|conta"),
    NumberFormat("it.codicefiscale", r"(?i:[A-Z]{3} ?[A-Z]{3} ?\d\d[A-Z]\d\d ?[A-Z]\d{3}[A-Z])"),
    NumberFormat("mx.curp", r"(?i:[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d)"),
    NumberFormat("fi.hetu", r"\d{6}[-+A-FU-Y]\d{3}[\dA-Y]"),
    NumberFormat("cn.ric", r"\d{6} ?(?:19|20)\d{6} ?\d{3}[\dXx]"),
    NumberFormat("pt.cc", r"\d{8} ?\d ?[A-Z]{2}\d"),
    NumberFormat("ie.pps", r"\d{7}[A-W][AHW]"),
    NumberFormat("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dKk]|\d{7,8}-[Kk]", 9, "rut|run"),
    NumberFormat("br.cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d", 11, "cpf"),
    NumberFormat("ar.cuit", r"2[0347]-\d{8}-\d", 11, "cui[tl]"),
    NumberFormat("do.cedula", r"\d{3}-\d{7}-\d", 11, "c[eé]dula"),
    NumberFormat("ec.ci", "", 10, r"c[eé]dula|c\.?i"),
    NumberFormat("fr.nir", r"[12](?: ?\d[\dAB]){3}(?: ?\d{3}){2} ?\d\d", 15, "nir|sécu|insee"),
    NumberFormat("be.nn", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", 11, r"rijksregister\w*|niss|insz"),
    NumberFormat("ch.ssn", r"756\.\d{4}\.\d{4}\.\d\d", 13, "ahv|avs"),
    NumberFormat("se.personnummer", r"(?:19)?\d{6}[-+]\d{4}", 10, "personn(?:umme)?r"),
    NumberFormat("cz.rc", r"\d{6} ?/ ?\d{4}(?!/)", 10, r"rodn\w+|r\.? ?č"),
    NumberFormat("kr.rrn", r"\d{6}-\d{7}", 13, "주민"),
    NumberFormat("th.pin", r"\d[- ]\d{4}[- ]\d{5}[- ]\d\d[- ]\d", 13, "ประชาชน"),
    NumberFormat("us.ssn", r"\d{3}-\d\d-\d{4}", 9, "ssn|social security"),
    NumberFormat("ca.sin", "", 9, "(?-i:SIN|NAS)|social insurance"),
    NumberFormat("gb.nhs", "", 10, "nhs"),
    NumberFormat("au.tfn", "", 9, "tfn|tax file"),
    NumberFormat("za.idnr", "", 13, "id|identity"),
    NumberFormat("de.idnr", "", 11, r"steuer\w*|idnr|identifikationsnummer"),
    NumberFormat("at.vnr", "", 10, r"s?vs?nr|\w*versicherungsnummer"),
    NumberFormat("nl.bsn", "", 9, "bsn|burgerservicenummer|sofinummer"),
    NumberFormat("pt.nif", "", 9, "nif|contribuinte"),
    NumberFormat("pl.pesel", "", 11, "pesel"),
    NumberFormat("no.fodselsnummer", "", 11, "fødselsn(?:umme)?r|personnummer"),
    NumberFormat("dk.cpr", "", 10, "cpr"),
    NumberFormat("is_.kennitala", "", 10, "kennitala|kt"),
    NumberFormat("ee.ik", "", 11, "isikukood"),
    NumberFormat("lt.asmens", "", 11, "asmens"),
    NumberFormat("ro.cnp", "", 13, "cnp"),
    NumberFormat("bg.egn", "", 10, "егн"),
    NumberFormat("hr.oib", "", 11, "oib"),
    NumberFormat("si.emso", "", 13, "emšo|jmbg|јмбг"),
    NumberFormat("gr.amka", "", 11, "αμκα|amka"),
    NumberFormat("tr.tckimlik", "", 11, r"kimlik|t\.?c|tckn"),
    NumberFormat("ru.inn", "", 12, "инн"),
    NumberFormat("ua.rntrc", "", 10, "рнокпп|іпн"),
    NumberFormat("il.idnr", "", 9, r"זהות|ת[.\"״]ז"),
    NumberFormat("in_.aadhaar", "", 12, "aadhaa?r|आधार"),
    NumberFormat("jp.in_", "", 12, "個人番号|マイナンバー"),
)
# fmt: on

_ANCHOR = re.compile(r"[0-9](?:(?:[-./ ]{0,3}+\d){5,}|\d[A-Za-z]\d\d ?[A-Za-z]\d{3})")
_START, _END = rf"(?<!{WORD_CHARACTER}|\d[.,])", rf"(?!{WORD_CHARACTER}|[-.,]\d)"
# In "1.12345678Z" the first number is the index of a list or a row, not an integer part.
_AFTER_INDEX = r"(?<=(?<!\S)[1-9]\d{0,2}[.,])(?=[A-Z]|\d{8}-?[A-Z](?!\+))"
_DISTINCTIVE_START = f"(?:{_START}|{_AFTER_INDEX})"
_DISTINCTIVE = {
    number_format.module: regex.compile(
        f"{_DISTINCTIVE_START}(?:{number_format.distinctive}){_END}"
    )
    for number_format in FORMATS
    if number_format.distinctive
}
# A necessary condition for those, in `re`, which is several times as fast.
_DISTINCTIVE_CANDIDATE = re.compile(
    rf"(?<![0-9A-Za-z])(?=[0-9]|[A-Za-z]{{1,4}}+[-. ]?[0-9]|[A-Za-z]{{3}} ?[A-Za-z]{{3}} ?[0-9])"
    rf"(?={'|'.join(f.distinctive for f in FORMATS if f.distinctive)})"
)
_DIGITS = regex.compile(rf"{_START}\d(?:[-./ ]?\d){{8,19}}{_END}")
# After these names a number is masked without validation: Argentina's DNI has no check digit.
_NAMED_NUMBER = regex.compile(
    r"(?<!\p{L})(?i:d\.?n\.?i|n\.?i\.?[ef]|c[eé]dula(?: de \w+)?|rut)"
    r"(?:[-.:/#º° ]|n(?=[.º°])|es |número)*+"
    rf"(?P<number>(?:[XYZ]-?)?\d\d?[. ]?\d{{3}}[. ]?\d{{3}}(?:-?[A-Za-z\d]| [A-Z]\b)?){_END}"
)
_OTHER_NUMBER_LABEL = regex.compile(
    r"(?ir)(?:\b(?:isbn|issn|ean|doi|sku)\b[-\d]{0,3}|\+)[.: ]{0,3}"
)


def find_national_ids(text: str, regions: Regions) -> Iterator[Finding]:
    for anchor in _ANCHOR.finditer(text):
        window = max(anchor.start() - MAX_AFFIX_LENGTH, 0), anchor.end() + MAX_AFFIX_LENGTH
        for start, end in _find_in_window(text, *window, regions):
            if start < anchor.end() and not is_preceded_by(_OTHER_NUMBER_LABEL, text, start):
                yield Finding(start, end, zero_digits(text[start:end]))


def _find_in_window(text: str, start: int, end: int, regions: Regions) -> Iterator[tuple[int, int]]:
    for match in _NAMED_NUMBER.finditer(text, start, end):
        yield match.span("number")
    for candidate in _DISTINCTIVE_CANDIDATE.finditer(text, start, end):
        for module, pattern in _DISTINCTIVE.items():
            if not (match := pattern.match(text, candidate.start())):
                continue
            is_url_part = not match[0][-1].isalpha() and is_in_url(text, match.start())
            if not is_url_part and _is_valid(module, match[0]):
                yield match.span()
    for match in _DIGITS.finditer(text, start, end):
        if _is_numeric_id(match, regions):
            yield match.span()


def _is_numeric_id(match: regex.Match[str], regions: Regions) -> bool:
    text, (start, end) = match.string, match.span()
    digits = "".join(filter(str.isdigit, match[0]))
    label_pattern, formats = _get_numeric_formats(len(digits))
    has_any_label = has_label(label_pattern, text, start)
    for module, _, digit_count, label in formats:
        is_plausible = (has_any_label and has_label(_compile_label(label), text, start)) or (
            module[:2].upper() in regions.primary
            and len(match[0]) == digit_count >= MIN_UNLABELLED_DIGITS
            and not (is_in_url(text, start) or is_quantity(text, start, end))
        )
        if is_plausible and _is_valid(module, digits):
            return True
    return False


@cache
def _get_numeric_formats(digit_count: int) -> tuple[regex.Pattern[str], list[NumberFormat]]:
    """Return a pattern for the names of all formats with `digit_count` digits, and the formats."""
    formats = [each for each in FORMATS if each.digit_count == digit_count]
    return _compile_label("|".join(each.label for each in formats)), formats


@cache
def _compile_label(label: str) -> regex.Pattern[str]:
    return regex.compile(f"(?i)(?<!{WORD_CHARACTER})(?:{label})(?!{WORD_CHARACTER})")


def _is_valid(module: str, number: str) -> bool:
    is_valid = import_module(f"stdnum.{module}").is_valid
    compact = re.sub("[-. ]", "", number)
    return bool(is_valid(number) or is_valid(compact.zfill(9) if module == "es.dni" else compact))


# The other triggers are for the formats that have fewer than seven consecutive digits.
DETECTOR = Detector(
    "national_id",
    find_national_ids,
    (LONG_NUMBER_TRIGGER, "[0-9]{6}[A-Za-z]", "[A-Za-z][0-9]{2} *[A-Za-z]"),
)

"""Telephone numbers: international ones, and national ones of the configured regions.

Nearly every string of digits is a valid number in some region. So the less a candidate's spelling
differs from that of a figure or an identifier, the more evidence its context has to give.
"""

import re
from collections.abc import Iterator

import regex

from tokenmill.masking.detector import (
    LONG_NUMBER_TRIGGER,
    WORD_CHARACTER,
    Detector,
    Finding,
    is_in_url,
    is_preceded_by,
    is_quantity,
)
from tokenmill.masking.phone_formats import (
    THOUSANDS,
    extract_digits,
    is_number_list,
    is_other_notation,
    matches_national_format,
    parse_number,
)
from tokenmill.masking.phone_labels import FILE_NAME_LABEL, OTHER_LABEL, Label, find_label
from tokenmill.masking.regions import Regions

#: The North American Numbering Plan reserves 555-0100 to 555-0199 for fiction.
EXAMPLE_NUMBER = "+1 202-555-0100"
MIN_DIGITS, MAX_DIGITS, MAX_GROUPS = 7, 17, 10

_GROUP = re.compile(r"\( ?\+?[0-9]{1,5}(?:[- ][0-9]{1,4})? ?\)|[0-9]++")
# Groups of digits, which may hold several numbers. The lookahead is for speed.
_RUN = re.compile(
    rf"(?=[0-9(+%][-0-9()+%B ./·・\r\n]{{{MIN_DIGITS - 1}}})(?:\+ ?|%2B)?(?:{_GROUP.pattern})"
    rf"(?:(?: ?[-./·・] ?|  ?|\r?\n)?(?:{_GROUP.pattern}))*+"
)
# A comma follows an integer part, but also another telephone number in a list.
_CONTINUED_BEFORE = regex.compile(rf"(?r){WORD_CHARACTER}[-_]?|\d:|\d,(?<![-\d ]{{8}},)|[_°&]|= ?")
_CONTINUED_AFTER = regex.compile(
    rf"(?!x\d|ext){WORD_CHARACTER}|[,:]\d{{1,3}}(?!\d| \d\d)|[_°%]|-[A-Z]\b"
)
_LIST_SEPARATOR = re.compile(r" [-/·] | ?/ ?|  |\r?\n|\. ")
_INTERNATIONAL_PREFIX = re.compile(r"\(? ?(?:\+|%2B|00)")
_SIGNED_DECIMAL = re.compile(r"(?:\+|00)\d{1,3}\.\d{1,8}(?:[^\d.].*)?", re.DOTALL)
_PREPOSITION = regex.compile(r"(?ir)\b(?:de|of|von|di|en|los|las|entre|hasta|son) ")


def find_numbers(text: str, regions: Regions) -> Iterator[Finding]:
    for run in _RUN.finditer(text):
        if run[0] == EXAMPLE_NUMBER:  # from an earlier pass; validation is costly
            yield Finding(*run.span(), EXAMPLE_NUMBER)
        elif len(extract_digits(run[0])) >= MIN_DIGITS:
            yield from _find_in_run(text, *run.span(), regions)


def _find_in_run(text: str, run_start: int, run_end: int, regions: Regions) -> Iterator[Finding]:
    """Take the longest number that starts at each group, from left to right.

    Without a label, a number starts and ends where the run does, or at a list separator.
    """
    groups = [group.span() for group in _GROUP.finditer(text, run_start, run_end)]
    starts, ends = [run_start, *(start for start, _ in groups[1:])], [end for _, end in groups]
    is_in_file_name = text[run_start - 1] == "_" and is_preceded_by(
        FILE_NAME_LABEL, text, run_start
    )
    if _CONTINUED_AFTER.match(text, run_end) and not (is_in_file_name and text[run_end] == "_"):
        ends.pop()
    label = find_label(text, run_start)
    is_first_valid = label is Label.DIRECT or is_in_file_name or _is_number_start(text, run_start)
    next_index = 0
    for index, start in enumerate(starts[: len(ends)]):
        separator = text[ends[index - 1] : start] if index else ""
        if index < next_index or not (
            (index == next_index and (index or is_first_valid))
            or (separator != "/" and _LIST_SEPARATOR.fullmatch(separator))
            or (index == 1 and label and separator == " ")
        ):
            continue
        is_open_ended = label or _INTERNATIONAL_PREFIX.match(text, start)
        candidate_ends = (
            end
            for end in reversed(ends[index : index + MAX_GROUPS])
            if is_open_ended or end == run_end or _LIST_SEPARATOR.match(text, end)
        )
        end = next((e for e in candidate_ends if _is_number(text, start, e, label, regions)), None)
        if not end and index == next_index and label is Label.DIRECT:
            end = _find_unvalidated_end(text, start, ends[index : index + MAX_GROUPS])
        if end:
            yield Finding(start, end, EXAMPLE_NUMBER)
            next_index, label = ends.index(end, index) + 1, max(label, Label.NOUN)


def _is_number_start(text: str, start: int) -> bool:
    if text[start] in "+(%":
        return not (
            text[start - 1 : start].isdigit() or (text[start] == "(" and is_in_url(text, start))
        )
    is_continued = is_preceded_by(_CONTINUED_BEFORE, text, start)
    return not (is_continued or is_in_url(text, start) or is_preceded_by(OTHER_LABEL, text, start))


def _find_unvalidated_end(text: str, start: int, ends: list[int]) -> int | None:
    """Return the end of a number after "Tel.", which may be a local one or of any region."""
    result = None
    for end in ends:
        if MIN_DIGITS <= len(extract_digits(text[start:end])) <= MAX_DIGITS - 3:
            is_other = is_other_notation(text[start:end]) or is_quantity(text, start, end)
            result = None if is_other else end
            if _LIST_SEPARATOR.match(text, end):
                break
    return result


def _is_number(text: str, start: int, end: int, label: Label, regions: Regions) -> bool:
    candidate = text[start:end].replace("%2B", "+")
    digits = extract_digits(candidate)
    if not MIN_DIGITS <= len(digits) <= MAX_DIGITS:
        return False
    is_figure = bool(THOUSANDS.fullmatch(candidate.removeprefix("+")))
    is_plain = is_figure or candidate == digits
    if _INTERNATIONAL_PREFIX.match(candidate):
        is_valid = bool(parse_number("+" + digits.removeprefix("00"), None))
        is_valid &= not _SIGNED_DECIMAL.fullmatch(candidate)
    elif is_other_notation(candidate):
        is_valid = False
    elif label > Label.VERB or (label and len(digits) > 8):
        is_valid = any(parse_number(digits, region) for region in regions.all)
    elif is_figure and ("." in candidate or digits.endswith("000") or is_number_list(candidate)):
        is_valid = False
    else:
        is_valid = matches_national_format(candidate, regions.primary, is_strict=False) or (
            not is_plain and matches_national_format(candidate, regions.all, is_strict=True)
        )
        is_valid &= not (is_figure and is_preceded_by(_PREPOSITION, text, start))
    return is_valid and not (is_plain and label < Label.DIRECT and is_quantity(text, start, end))


DETECTOR = Detector("phone", find_numbers, (LONG_NUMBER_TRIGGER,))

"""Public IP addresses. Private, loopback, multicast and documentation addresses stay."""

from collections.abc import Iterator
from ipaddress import ip_address

import regex

from tokenmill.masking.detector import (
    DIGIT,
    WORD_CHARACTER,
    Detector,
    Finding,
    has_label,
    is_preceded_by,
    is_quantity,
)
from tokenmill.masking.regions import Regions

#: RFC 5737 and RFC 3849 reserve them.
EXAMPLE_IPV4, EXAMPLE_IPV6 = "192.0.2.1", "2001:db8::1"
#: Without a label, `a.b.c.d` is a version or section number if a and b are both below this.
MAX_VERSION_COMPONENT = 16

_IPV4 = regex.compile(
    rf"(?<!{WORD_CHARACTER}|\d[.,](?<!\.\d+\.\d+,))\d{{1,3}}(?:(?:\.|\[\.\])\d{{1,3}}){{3}}"
    rf"(?!{WORD_CHARACTER}|\.\d)"
)
_IPV6 = regex.compile(
    rf"(?i)(?<!{WORD_CHARACTER})[23][0-9a-f]{{3}}(?:::?[0-9a-f]{{1,4}}){{2,7}}(?:::)?"
    rf"(?!{WORD_CHARACTER})"
)
_ADDRESS_LABEL = regex.compile(
    r"(?i)(?<![a-z])(?:ip(?:v4|s)?|dns|ping|ssh|host|proxy|\w*server|servidor\w*|serveur|gateway|"
    r"addr\w*|сервер\w*)(?![a-z])|://$|@$"
)
_VERSION_LABEL = regex.compile(
    r"(?ir)(?:\b(?:v|ver|vers[aãiz]\w*|verz\w*|wersj\w*|верси\w*|build|release|firmware|kernel|"
    r"update|sec[ct]i\w+|se[cç]+ão|apartado|art\w*|cap\w*|chapter|punto|clause|cláusula|epígrafe|"
    r"abschnitt|пункт\w*|раздел\w*|п|ec|oid)|§|[=<>~]=|版本|バージョン|(?-i:\p{Lu}\p{L}+/))[.:]? ?"
)


def find_addresses(text: str, _: Regions) -> Iterator[Finding]:
    for match in _IPV6.finditer(text):
        if _is_public(match[0]):
            yield Finding(match.start(), match.end(), EXAMPLE_IPV6)
    for match in _IPV4.finditer(text):
        address = match[0].replace("[.]", ".")
        if _is_public(address) and _is_ipv4_address(address, text, *match.span()):
            yield Finding(match.start(), match.end(), EXAMPLE_IPV4)


def _is_public(candidate: str) -> bool:
    try:
        address = ip_address(candidate)
    except ValueError:
        return False
    return address.is_global and not address.is_multicast


def _is_ipv4_address(address: str, text: str, start: int, end: int) -> bool:
    """Tell an address from a version, a section number or a figure with thousands separators."""
    octets = [int(octet) for octet in address.split(".")]
    if is_preceded_by(_VERSION_LABEL, text, start):
        return False
    is_version_like = max(octets[:2]) < MAX_VERSION_COMPONENT or octets[1] + octets[2] == 0
    if is_version_like and text[start - 1 : start] in ("", "\n"):  # a numbered heading
        return False
    if has_label(_ADDRESS_LABEL, text, start):
        return True
    if min(octets[1:]) >= 100:
        return not is_quantity(text, start, end)
    return not is_version_like


_OCTET_END = rf"[.．][{DIGIT}\[\]]*"
DETECTOR = Detector(
    "ip_address",
    find_addresses,
    (rf"{DIGIT}\[*{_OCTET_END * 2}[.．]", "[0-9A-Fa-f]{3}:[0-9A-Fa-f]*:"),
)

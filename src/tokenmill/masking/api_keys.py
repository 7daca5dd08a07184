"""API keys, access tokens and private keys."""

import re
from collections.abc import Iterator

from tokenmill.masking.detector import Detector, Finding
from tokenmill.masking.regions import Regions

EXAMPLE_KEY = "EXAMPLE_API_KEY"
#: A value with fewer is a placeholder, such as a row of X's.
MIN_DISTINCT_CHARACTERS = 7

# By issuer, the prefix and the minimum length of the remainder. All are valid in RE2 too.
_KEY_FORMATS = {
    "AWS": ("A(?:KIA|SIA|BIA|CCA)", 16),
    "DigitalOcean": ("do[opr]_v1_", 64),
    "GitHub": ("gh[pousr]_|github_pat_", 30),
    "GitLab": ("gl(?:pat|ptt|rt|dt)-", 20),
    "Google": (r"AIza|GOCSPX-|ya29\.", 28),
    "Groq, xAI, Replicate": ("gsk_|xai-|r8_", 32),
    "Hugging Face": ("hf_", 30),
    "JSON Web Token": (r"eyJ[\w-]{8,}\.eyJ[\w-]+\.", 16),
    "npm, PyPI": ("npm_|pypi-AgE", 36),
    "OpenAI, Anthropic": ("sk-", 20),
    "SendGrid": (r"SG\.[\w-]{16,}\.", 16),
    "Shopify": ("shp(?:at|ca|pa|ss)_", 32),
    "Slack": (r"xox[abeprs]-|xapp-|hooks\.slack\.com/services/\w+/\w+/", 20),
    "Stripe": ("[sr]k_(?:live|test)_|whsec_", 16),
    "Telegram": (r"\d{8,10}:AA", 33),
    "Twilio, Mailgun": ("(?:SK|key-)[0-9a-f]{8}", 24),
}
_PREFIXES = "|".join(prefix for prefix, _ in _KEY_FORMATS.values())
_PREFIXED_KEY = re.compile(
    r"(?<![A-Za-z0-9-])(?:{})".format(
        "|".join(rf"(?:{prefix})([\w-]{{{length},}})" for prefix, length in _KEY_FORMATS.values())
    ),
    re.ASCII,
)
_KEY_NAME = (
    r"(?i:(?:api|access|secret|private|auth|app|account|subscription)[-_ ]?key|token|secret"
    r"|passw(?:or)?d|clave(?: de)?(?: la)? api)"
)
_ASSIGNMENT = rf"""(?:{_KEY_NAME}\\?["']? ?(?:[:=]|=>|:=| es| is) ?\\?["'`]?|Bearer |[?&]key=)"""
_ASSIGNED_KEY = re.compile(rf"{_ASSIGNMENT}([\w+/~-]{{16,}}(?:\.[\w+/~-]+)*=*)", re.ASCII)
# A URL slug or the name of a variable, and what neither of them contains
_WORD_SEQUENCE = re.compile(r"(?:(?:[A-Z]?[a-z]++|[A-Z]++|[0-9]++)(?:[-_]++|$)){2,}")
_RANDOM_PART = re.compile(r"[0-9][A-Za-z]+[0-9]|[a-z][A-Z]+[a-z]{1,2}[A-Z]|[A-Z][0-9]+[A-Z]")
_PRIVATE_KEY_HEADER = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = re.compile(
    rf"{_PRIVATE_KEY_HEADER}(?:\s|\\n|(?:Proc-Type|DEK-Info|Version|Comment):.{{0,80}})*+"
    r"([\w+/=]{16,}+(?:(?:\s|\\n)++[\w+/=]{16,}+)*+(?:(?:\s|\\n)++[\w+/=]++){0,2}?(?=(?:\s|\\n)*+-----)"
    r"|[\w+/=]{16,}+(?:(?:\s|\\n)++[\w+/=]{16,}+)*+)",
    re.ASCII,
)


def find_keys(text: str, _: Regions) -> Iterator[Finding]:
    for match in _PREFIXED_KEY.finditer(text):
        value = match[match.lastindex or 0]
        if len(set(value)) >= MIN_DISTINCT_CHARACTERS and not _WORD_SEQUENCE.fullmatch(value):
            yield Finding(*match.span(), EXAMPLE_KEY)
    for match in _ASSIGNED_KEY.finditer(text):
        if len(set(match[1])) >= MIN_DISTINCT_CHARACTERS and _RANDOM_PART.search(match[1]):
            yield Finding(*match.span(1), EXAMPLE_KEY)


def find_private_keys(text: str, _: Regions) -> Iterator[Finding]:
    """Find the bodies of PEM blocks."""
    for match in _PRIVATE_KEY.finditer(text):
        yield Finding(*match.span(1), EXAMPLE_KEY)


DETECTOR = Detector(
    "api_key",
    find_keys,
    ("[-0-9A-Za-z_+/~]{16}",),
    rf"(?:{_PREFIXES})[\w-]{{16}}|{_ASSIGNMENT}[\w+/~-]{{16}}",
)
PRIVATE_KEY_DETECTOR = Detector("api_key", find_private_keys, ("KEY",), _PRIVATE_KEY_HEADER)

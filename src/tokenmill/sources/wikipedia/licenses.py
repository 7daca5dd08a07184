"""The licence of a page on a Wikimedia wiki. Dumps do not state one.

The Wikinews dates are from its announcement of 2005-09-25, Meta-Wiki's request for comment "Update
standard license for Wikinews", and Wikimedia's Phabricator tasks T372730, T381421 and T384614.
"""

DEFAULT_LICENSE = "CC BY-SA 4.0"

_WIKINEWS_CC_START = "2005-09-25"
#: The licences before _WIKINEWS_CC_START, for the editions where they are documented.
_WIKINEWS_INITIAL = {
    "de": "Public domain",
    "en": "Public domain",
    "ja": "CC BY 2.1 JP",
    "pl": "GFDL",
}
#: The date on which an edition replaced CC BY 2.5, and the new licence. The dates of ar and fr are
#: approximate.
_WIKINEWS_UPGRADES = {
    "ar": ("2024-08-01", "CC BY-SA 4.0"),
    "de": None,
    "en": ("2024-12-16", "CC BY 4.0"),
    "fa": ("2025-01-30", "CC BY-SA 4.0"),
    "fr": ("2025-01-01", "CC BY-SA 4.0"),
    "he": ("2024-12-16", "CC BY 4.0"),
    "pl": ("2024-12-16", "CC BY 4.0"),
    "ru": None,
    "sv": ("2025-01-30", "CC BY-SA 4.0"),
}
_WIKINEWS_DEFAULT_UPGRADE = ("2025-01-30", "CC BY 4.0")


def get_wikinews_license(language: str, timestamp: str) -> str | None:
    """Return the licence in force in the edition `language` at the ISO 8601 `timestamp`."""
    if not timestamp:
        return None
    if timestamp < _WIKINEWS_CC_START:
        return _WIKINEWS_INITIAL.get(language)
    upgrade = _WIKINEWS_UPGRADES.get(language, _WIKINEWS_DEFAULT_UPGRADE)
    return upgrade[1] if upgrade and timestamp >= upgrade[0] else "CC BY 2.5"

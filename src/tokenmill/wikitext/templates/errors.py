"""The exceptions of template expansion, and the HTML that represents a failed call."""

import re

FAILURE_PATTERN = re.compile(rb'<strong class="error" data-failed="((?:[0-9a-f]{2})*)">')


class BudgetExceededError(Exception):
    """A step, size or depth limit is exceeded. Only the top-level call catches this."""


class ExpansionError(Exception):
    """A parser function or module has failed. The calling template continues."""


def format_failure(name: str) -> bytes:
    """Return an error element for {{#iferror:}}. `name` is counted if it reaches the page."""
    return b'<strong class="error" data-failed="%b"></strong>' % name.encode().hex().encode()

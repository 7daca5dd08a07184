"""Errors in the user's input or settings, and their reporting."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class TokenmillError(Exception):
    """An error that the user can fix. The message names the file or setting, and the cause."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Exit with a one-line message, not a traceback, on a user error, an OS error or Ctrl-C."""
    try:
        yield
    except (TokenmillError, OSError) as error:
        sys.exit(format_error(error))
    except KeyboardInterrupt:
        sys.exit("\nAborted!")  # the message and exit status that click uses


def format_error(error: TokenmillError | OSError) -> str:
    if isinstance(error, TokenmillError):
        return f"error: {error}"
    prefix = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"error: {prefix}{os.strerror(error.errno)}; free some space and run again"
    return f"error: {prefix}{error.strerror or error}"

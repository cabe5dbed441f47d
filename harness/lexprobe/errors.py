"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class LexprobeError(Exception):
    """A mistake in a request or a file. The message names the cause and the fix, in plain text."""


class UnavailableError(LexprobeError):
    """Data or a model that can't be had on this machine. The message says how to supply it."""


def unknown(what: str, name: str, valid: Iterable[str]) -> LexprobeError:
    """The error for a name that isn't one of `valid`."""
    names = sorted(valid)
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, names, n=1))
    return LexprobeError(f"unknown {what} {name!r}.{guess} Choose from: {', '.join(names) or '(none)'}.")

"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class LexprobeError(Exception):
    """A mistake in a request or a file. The message names the cause and the fix, in plain text."""


class UnavailableError(LexprobeError):
    """Data or a model that can't be had on this machine. The message says how to supply it."""


def invalid(error: "ValidationError") -> LexprobeError:
    """The error for a setting whose value a record refused."""
    first = error.errors()[0]
    return LexprobeError(f"{first['loc'][0]} can't be {first['input']!r}: {first['msg']}.")


def unknown(what: str, name: str, valid: Iterable[str]) -> LexprobeError:
    """The error for a name that isn't one of `valid`."""
    names = sorted(valid)
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, names, n=1))
    return LexprobeError(f"unknown {what} {name!r}.{guess} Choose from: {', '.join(names) or '(none)'}.")

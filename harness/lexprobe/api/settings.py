"""A public function's keywords as a checked record."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import ValidationError

from lexprobe.errors import invalid, unknown
from lexprobe.records import Record

R = TypeVar("R", bound=Record)


def settings(record: type[R], keywords: Mapping[str, object]) -> R:
    """A keyword that is None leaves its field's default."""
    if misspelt := keywords.keys() - record.model_fields.keys():
        raise unknown("setting", min(misspelt), record.model_fields)
    try:
        return record.model_validate({key: value for key, value in keywords.items() if value is not None})
    except ValidationError as error:
        raise invalid(error) from None

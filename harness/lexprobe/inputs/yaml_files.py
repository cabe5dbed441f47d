"""A YAML file as a record.

Every scalar stays the text that was written, and the record's own types convert it. So `no`, `007`
and `1e5` survive wherever a word or a commit is meant, and no YAML tag ever builds an object.
"""

from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from lexprobe.errors import LexprobeError, unknown
from lexprobe.inputs.text import excerpt, fault, read_text

MAX_BYTES = 256 * 2**10
MAX_DEPTH = 20
MAX_VALUES = 20_000

R = TypeVar("R", bound=BaseModel)
Place = tuple[str | int, ...]

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."
_UNSET = {"~", "null", "Null", "NULL"}


def read_yaml(path: Path, record_type: type[R]) -> R:
    path = Path(path)
    root = _compose(path)
    if not isinstance(root, yaml.MappingNode):
        keys = ", ".join(record_type.model_fields)
        raise LexprobeError(f"{path} must hold lines of the form `key: value`. Its keys are: {keys}.")
    lines: dict[Place, int] = {}

    def convert(node: yaml.Node, place: Place, line: int) -> object:
        lines[place] = line
        if len(lines) > MAX_VALUES:
            raise fault(path, line, f"over the limit of {MAX_VALUES:,} values, with aliases expanded.")
        if len(place) > MAX_DEPTH:
            raise fault(path, line, _TOO_DEEP)
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, (*place, i), _line(item)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            _check_keys(path, node)
            fields = _fields_at(record_type, place)
            return {
                key.value: convert(value, (*place, key.value), _line(key))
                for key, value in node.value
                if not _is_unset(value, fields.get(key.value))
            }
        return _keyword(node.value, _fields_at(record_type, place[:-1]).get(str(place[-1])))

    try:
        return record_type.model_validate(convert(root, (), _line(root)))
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the misspelling is the cause.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        message, place = _explain(first, record_type), first["loc"]
        while place not in lines:
            place = place[:-1]
        raise (fault(path, lines[place], message) if place else LexprobeError(f"{path}: {message}")) from None


def _compose(path: Path) -> yaml.Node | None:
    text = read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):  # composing recurses, so the depth is checked first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise fault(path, event.start_mark.line + 1 if event.start_mark else 1, _TOO_DEEP)
        root: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        fix = "Use spaces, not tabs. Put single quotes round a value that starts with { or [ or has a colon."
        raise fault(path, line, f"not valid YAML ({cause}). {fix}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise fault(path, line, "YAML allows no control characters. Remove this one.") from None
    return root


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _check_keys(path: Path, mapping: yaml.MappingNode) -> None:
    seen: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise fault(path, _line(key), "a key must be plain text. Put quotes round it.")
        if earlier := seen.get(key.value):
            raise fault(path, _line(key), f"the key {key.value!r} is also on line {earlier}. Keep one.")
        seen[key.value] = _line(key)


def _is_unset(value: yaml.Node, field: FieldInfo | None) -> bool:
    """Whether a field is left blank, or is an optional one that says null without quotes."""
    if field is None or not isinstance(value, yaml.ScalarNode) or value.style:
        return False
    return not value.value or (value.value in _UNSET and field.default is None)


def _keyword(text: str, field: FieldInfo | None) -> str:
    """Where a field takes one of a few words, that word in any case: `pooling: CLS`."""
    parts = (field.annotation, *get_args(field.annotation)) if field else ()
    words = [word for part in parts if get_origin(part) is Literal for word in get_args(part)]
    return text.lower() if text.lower() in words else text


def _fields_at(annotation: object, place: Place) -> Mapping[str, FieldInfo]:
    """The fields of the record at `place`, looking through unions, lists and mappings."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not place:
            return annotation.model_fields
        field = annotation.model_fields.get(str(place[0]))
        return _fields_at(field.annotation, place[1:]) if field else {}
    if get_origin(annotation) not in (Union, UnionType, Annotated):
        if not place:
            return {}
        place = place[1:]  # the index or the key
    return next(filter(None, (_fields_at(part, place) for part in get_args(annotation))), {})


def _explain(error: ErrorDetails, record_type: type[BaseModel]) -> str:
    place, value = error["loc"], error["input"]
    name = ".".join(str(part) for part in place if part != "[key]")
    if error["type"] == "extra_forbidden":
        return str(unknown("key", str(place[-1]), _fields_at(record_type, place[:-1])))
    if error["type"] == "missing":
        return f"the key {name!r} is missing or has no value. Add it."
    problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if error["type"] == "string_pattern_mismatch":
        problem = "use only letters, digits and . _ + -, with a letter or digit first"
    if error["type"] in ("model_type", "dict_type"):
        problem = "it should be indented lines of the form `key: value`"
    shown = f" can't be {excerpt(value)}" if isinstance(value, str) else ""
    return f"{name}{shown}: {problem}." if name else f"{problem}."

"""A list of words as Python, NumPy or JSON prints it, which is what pandas puts in a cell."""

import ast
import json
import re
from contextlib import suppress

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_STRING})[,\s]*+)*+[\])}}]")


def quoted_list(text: str) -> list[str] | None:
    """The words of ['bird', 'animal'], or None for any other text."""
    if not _LIST.fullmatch(text):
        return None
    with suppress(ValueError):
        return list(json.loads(text))
    with suppress(ValueError, SyntaxError):
        return [ast.literal_eval(string) for string in re.findall(_STRING, text)]
    return None

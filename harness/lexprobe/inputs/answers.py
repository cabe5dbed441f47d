"""Several answers in one cell."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import regex

from lexprobe.inputs.cells import quoted_list
from lexprobe.inputs.text import excerpt, fault, report, tidy

_MARKS = re.compile("[;|\n；、]| / ")
# A comma between digits is part of a name, as in 1,2-dichloroethane.
_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])|，")
_SLASH = re.compile("/")
# Between shorter words, a slash is part of a name, as in km/h and and/or. Chinese words are all short.
_SLASH_BETWEEN_WORDS = regex.compile(r"[\p{L}\p{M}]{3}/[\p{L}\p{M}]{3}|\p{Lo}/\p{Lo}")


def split_answers(
    path: Path, cells: Mapping[int, str], listed: Collection[str], separator: str | None
) -> dict[int, list[str]]:
    """Each line's answers. Text that is `listed` as a candidate stays whole."""

    def split(parts: list[str], mark: re.Pattern[str]) -> list[str]:
        pieces = (piece for part in parts for piece in ([part] if part in listed else mark.split(part)))
        return list(filter(None, map(tidy, pieces)))

    marks = re.compile(re.escape(separator) + "|\n") if separator else _MARKS
    answers, commas = {}, []
    for line, cell in cells.items():
        if (quoted := quoted_list(cell)) is not None:
            answers[line] = list(filter(None, map(tidy, quoted)))
            continue
        answers[line] = parts = split([cell], marks) if marks.search(cell) else [cell]
        if not separator and _COMMA.search(cell):
            answers[line] = split(parts, _COMMA)
            if len(answers[line]) > len(parts):
                commas.append((line, "commas are taken to divide answers. If they don't, set `separator`."))
    report(path, commas[:1])
    if not separator and _slashes_divide(path, answers, listed):
        return {line: split(words, _SLASH) for line, words in answers.items()}
    return answers


def _slashes_divide(path: Path, answers: Mapping[int, list[str]], listed: Collection[str]) -> bool:
    """Whether a/b is two answers, as in BATS, or one, as HIV/AIDS is. The share of such rows decides."""
    slashed = {
        line: word
        for line, words in answers.items()
        for word in words
        if "/" in word and word not in listed and _SLASH_BETWEEN_WORDS.search(word)
    }
    if not slashed:
        return False
    line, word = next(iter(slashed.items()))
    share = len(slashed) / len(answers)
    has_other_marks = any(len(words) > 1 for words in answers.values())
    if share >= 1 / 3 and not has_other_marks:
        report(path, [(line, "slashes are taken to divide answers. If they don't, set `separator`.")])
        return True
    if share <= 0.01 or (has_other_marks and share < 1 / 3):
        report(path, [(line, f"{excerpt(word)} is read as one answer. If it is several, set `separator`.")])
        return False
    fix = "In a task.yaml, set `separator: /` to divide answers at slashes, or `separator: ;` to keep it."
    raise fault(path, line, f"{excerpt(word)} may be one answer or several. {fix}")

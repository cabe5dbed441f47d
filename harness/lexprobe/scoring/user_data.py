"""A user's table as examples, sorted by spelling so that the order of its rows never matters."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.lists import quoted_list
from lexprobe.inputs.numbers import read_numbers
from lexprobe.inputs.tables import Row, read_table
from lexprobe.inputs.text import Finding, excerpt, fault, report, tidy
from lexprobe.inputs.word_lists import read_words
from lexprobe.progress import notice
from lexprobe.protocols import Query
from lexprobe.scoring.task import Dataset, Example

NO_GROUP = "(none)"
MAX_WORD_LENGTH = 200

Gold = Mapping[str, Mapping[str, int]]
"""Per term, each of its answers with the line that gave it."""

# A comma between digits is part of a name, as in 1,2-dichloroethane.
_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])|，")
_MARKS = "[;|\n；、]| / "


def read_rankings(
    table: Path,
    columns: Sequence[str] | None,
    word_list: Path | None,
    separator: str | None,
    *,
    is_open: bool,
) -> Dataset:
    """A query per term. Without a `word_list`, the candidates are the table's own answers."""
    listed = set(read_words(word_list)) if word_list else set()
    rows = read_table(table, ("term", "answer"), ("group",), columns, several="answer")
    gold = _gold(table, rows, listed, separator)
    _check_case(table, [(line, term) for line, (term, _, _) in rows])
    _check_case(table, [(line, answer) for _, answer, line in _pairs(gold)])
    if word_list:
        _check_against_candidates(table, gold, word_list, listed)
    if is_open and (capitals := [line for _, answer, line in _pairs(gold) if answer != answer.lower()]):
        report(
            table, [(min(capitals), "answers are judged as written, and uncased models give no capitals.")]
        )
    if len(gold) > 1 and all(term[0].isupper() for term in gold):
        notice(f"{table}: every term is capitalised, so each is prompted as a name, with no article.")
    groups = _groups(table, [(line, term, group) for line, (term, _, group) in rows if term in gold])
    lines = {term: line for line, (term, _, _) in reversed(rows)}
    examples = [
        _example(term, lines[term], _query(term), groups, gold=tuple(sorted(gold[term])))
        for term in sorted(gold)
    ]
    candidates = () if is_open else sorted(listed or {answer for _, answer, _ in _pairs(gold)})
    return Dataset(examples, candidates)


def read_ratings(table: Path, columns: Sequence[str] | None) -> Dataset:
    """An item per pair of words."""
    rows = read_table(table, ("word1", "word2", "score"), ("group",), columns)
    scores = read_numbers(table, {line: score for line, (_, _, score, _) in rows})
    pairs: dict[str, tuple[int, Query]] = {}
    members = []
    repeated: list[Finding] = []
    for line, (word1, word2, _, group) in rows:
        _check_words(table, line, word1, word2)
        name = " / ".join(word.replace("/", "//") for word in (word1, word2))
        first, _ = pairs.setdefault(name, (line, _query(word1, word2)))
        if scores[first] != scores[line]:
            raise fault(table, line, f"this pair has another score on line {first}. Keep one, or their mean.")
        if first != line:
            repeated.append((line, f"this pair repeats line {first}, and counts once."))
        members.append((line, name, group))
    report(table, repeated)
    groups = _groups(table, members)
    return Dataset(
        [_example(name, *pairs[name], groups, rating=scores[pairs[name][0]]) for name in sorted(pairs)]
    )


def _query(term: str, other: str = "") -> Query:
    is_name = term[0].isupper()
    return Query(term, bare=is_name, entity=is_name, other=other)


def _example(
    name: str,
    line: int,
    query: Query,
    groups: Mapping[str, str],
    gold: tuple[str, ...] = (),
    rating: float | None = None,
) -> Example:
    if not groups:
        return Example(name, query, gold, rating, line=line)
    unit = groups.get(name, f"{NO_GROUP} {name}")
    return Example(name, query, gold, rating, unit, {"group": groups.get(name, NO_GROUP)}, line=line)


def _check_words(table: Path, line: int, *words: str) -> None:
    for word in words:
        if len(word) > MAX_WORD_LENGTH:
            limit = f"the limit of {MAX_WORD_LENGTH} characters for a word or phrase"
            raise fault(table, line, f"{excerpt(word)} is over {limit}. Is this the right column?")


def _check_case(table: Path, words: Iterable[tuple[int, str]]) -> None:
    """Point out spellings that differ only in case, which is more often a slip than meant."""
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for line, word in sorted(words):
        spellings[word.casefold()].setdefault(word, line)
    findings = [
        (line, f"{excerpt(word)} is kept apart from {excerpt(first)} on line {first_line}.")
        for (first, first_line), *others in map(dict.items, spellings.values())
        for word, line in others
    ]
    report(table, sorted(findings))


def _gold(table: Path, rows: Sequence[Row], listed: Collection[str], separator: str | None) -> Gold:
    gold: dict[str, dict[str, int]] = defaultdict(dict)
    commas: list[Finding] = []
    doubts: list[Finding] = []
    for line, (term, cell, _) in rows:
        if (quoted := quoted_list(cell)) is not None:
            answers = parts = list(filter(None, map(tidy, quoted)))
        elif separator:
            answers = parts = _split(cell, re.escape(separator) + "|\n", listed)
        else:
            parts = _split(cell, _MARKS, listed)
            answers = [word for part in parts for word in _split(part, _COMMA, listed)]
        _check_words(table, line, term, *answers)
        if len(answers) > len(parts):
            commas.append((line, "commas are taken to divide answers. If they don't, set `separator`."))
        if not answers:
            doubts.append((line, "the answer cell is empty, so the row is left out."))
        for answer in answers:
            if answer in gold[term]:
                first = gold[term][answer]
                doubts.append((line, f"the answer {excerpt(answer)} repeats line {first}, and counts once."))
            elif answer.casefold() == term.casefold():
                doubts.append((line, "the answer is the term itself, which cosine never gives."))
            gold[term].setdefault(answer, line)
    report(table, commas[:1])
    report(table, doubts)
    if not gold:
        raise LexprobeError(f"{table} has no answers.")
    return dict(gold)


def _split(text: str, separator: str | re.Pattern[str], listed: Collection[str]) -> list[str]:
    return [text] if text in listed else list(filter(None, map(tidy, re.split(separator, text))))


def _pairs(gold: Gold) -> list[tuple[str, str, int]]:
    return [(term, answer, line) for term, answers in gold.items() for answer, line in answers.items()]


def _check_against_candidates(table: Path, gold: Gold, word_list: Path, listed: Collection[str]) -> None:
    pairs = _pairs(gold)
    missing = sorted((line, answer) for _, answer, line in pairs if answer not in listed)
    if not missing:
        return
    by_case = {word.casefold(): f" (it has {excerpt(word)})" for word in sorted(listed)}
    findings = [
        (line, f"the answer {excerpt(answer)} is not in {word_list.name}{by_case.get(answer.casefold(), '')}")
        for line, answer in missing
    ]
    if len(missing) == len(pairs):
        line, message = findings[0]
        raise fault(table, line, f"{message}, and nor is any other. List the answers among the candidates.")
    report(table, [(line, f"{message}, so every model will miss it.") for line, message in findings])


def _groups(table: Path, members: Sequence[tuple[int, str, str]]) -> dict[str, str]:
    """Each item's group. Intervals resample groups, so an item can be in only one."""
    counts = Counter(group for _, _, group in members)
    commonest_last = sorted(counts, key=lambda group: (counts[group], group == _group_key(group), group))
    spellings = {_group_key(group): group for group in commonest_last}
    members = [(line, name, spellings[_group_key(group)]) for line, name, group in members]
    groups: dict[str, str] = {}
    for _, name, group in members:
        if group:
            groups[name] = min(group, groups.get(name, group))
    findings: list[Finding] = []
    for line, name, group in members:
        if groups and name not in groups:
            findings.append((line, f"the group cell is empty, so {excerpt(name)} stands alone."))
        elif group and group != groups[name]:
            findings.append(
                (line, f"{excerpt(name)} is also in {excerpt(groups[name])}, and counts only there.")
            )
    report(table, findings)
    return groups


def _group_key(group: str) -> str:
    """A group is a label and no word under test, so Birds and birds. are one."""
    return unicodedata.normalize("NFKC", group).casefold().removesuffix(".") or group

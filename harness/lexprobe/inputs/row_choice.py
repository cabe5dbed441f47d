"""Which of a table's rows count: those that the user chooses, and those that no column marks as false.

The lists of headers and values are model-labelled.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from lexprobe.errors import LexprobeError, unknown
from lexprobe.inputs.headers import Layout, Table, header_key
from lexprobe.inputs.text import excerpt, tidy
from lexprobe.progress import notice
from lexprobe.words import fold

ANY_VALUE = "*"

_TRUE = {"true", "t", "yes", "y", "1", "+1", "1.0", "+", "positive", "pos", "correct", "wahr", "ja", "vrai"}
_TRUE |= {"oui", "verdadero", "sí", "vero", "✓"}
_FALSE = {"false", "f", "no", "n", "0", "-1", "0.0", "-1.0", "negative", "neg", "incorrect", "wrong"}
_FALSE |= {"falsch", "nein", "faux", "non", "falso", "✗"}
_TRUTH_HEADER = re.compile(
    r"(is|gold)?(label|gold|truth|true|correct|valid|positive|hyper(nymy?)?|isa|entail(s|ment)|related)\??"
)
_RELATION_HEADER = re.compile("rel|relation(s|ship|type)?")
_RELATION = re.compile(
    r"(r-?|co-?)?(hyp(er|o)?|mero|holo|syn|anto)(nym[sy]?)?(-\d)?|coord|attrib?|random(-.)?"
    r"|no-?rel|unrelated|sibl|is-?_?a|part-?_?of|has-?_?a"
)


def choose_rows(table: Table, where: Mapping[str, str]) -> Table:
    """The rows that have the given value in each given column. A value may be `a|b`, or `*` for any."""
    for name, value in where.items():
        column = table.find(name)
        if column is None:
            names = map(table.name, range(table.width))
            raise LexprobeError(f"{table.path}: --where has an {unknown('column', name, names)}")
        if value == ANY_VALUE:
            continue
        wanted, present = set(map(_key, value.split("|"))), _values(table, column)
        if absent := sorted(wanted - present.keys()):
            raise LexprobeError(
                f"{table.path}: no row has {name}={absent[0]}. Choose from {_listed(present)} in --where."
            )
        table = replace(table, rows=[row for row in table.rows if _key(row.cell(column)) in wanted])
    return table


def keep_true_rows(table: Table, layout: Layout, where: Mapping[str, str] | None) -> tuple[Table, Layout]:
    """Leave out the pairs that a column marks as false, and refuse a table in which a column might.

    A column in `where` is one that the user has decided about. It is None where they have no such option.
    A column of truth values is no group or score, so the layout that comes back is without it.
    """
    first, second, *_ = layout.values()
    decided = {*first, *second, *map(table.find, where or {})}
    decided |= {column for role, columns in layout.items() for column in columns if table.key(column) == role}
    # A column with no header, before the words, numbers the rows.
    others = [at for at in range(table.width) if at not in decided and (table.key(at) or at > first[0])]
    pairs = replace(table, rows=[row for row in table.rows if any(map(row.cell, second))])
    values = {column: _values(pairs, column) for column in others}
    truth_columns = [column for column in others if _is_truth(table.key(column), values[column])]
    for column in truth_columns:
        rows = [row for row in table.rows if _key(row.cell(column)) not in _FALSE]
        if not values[column].keys() & _TRUE:
            raise _undecided(table, column, values[column], "marks every row as false", where)
        if left_out := len(table.rows) - len(rows):
            notice(
                f"{table.path}: leaving out {left_out:,} rows that are false in column {table.name(column)}."
            )
        table = replace(table, rows=rows)
    # Where a column says that some pairs are false, the rest are true whatever the other columns hold.
    is_settled = any(values[column].keys() & _FALSE for column in truth_columns)
    if not is_settled and not any(_TRUTH_HEADER.fullmatch(header_key(name)) for name in where or {}):
        for column in others:
            if column not in truth_columns and _may_mark_rows(table.key(column), values[column]):
                problem = "may mark some rows as false, or as other relations"
                raise _undecided(table, column, values[column], problem, where)
    return table, {
        role: [at for at in columns if at not in truth_columns] for role, columns in layout.items()
    }


def _is_truth(header: str, values: Counter[str]) -> bool:
    if not values or not values.keys() <= _TRUE | _FALSE:
        return False
    if header:
        return bool(_TRUTH_HEADER.fullmatch(header))
    # Without a header, a column of N alone is a part of speech.
    return "false" in values or bool(values.keys() & _TRUE and values.keys() & _FALSE)


def _may_mark_rows(header: str, values: Counter[str]) -> bool:
    if len(values) < 2 or header in ("id", "index", "unnamed:0"):
        return False
    if _RELATION_HEADER.fullmatch(header) or (header == "label" and 2 * len(values) <= values.total()):
        return True
    if _TRUTH_HEADER.fullmatch(header) and values.keys() & (_TRUE | _FALSE | {"x"}):
        return True
    filled = values.total() - values[""]
    true, false = (sum(values[value] for value in side) for side in (_TRUE, _FALSE))
    relations = sum(count for value, count in values.items() if _RELATION.fullmatch(value))
    is_binary = false > 0 and (true > 0 or "false" in values) and 10 * (true + false) >= 9 * filled
    return is_binary or 3 * relations > filled


def _undecided(
    table: Table, column: int, values: Counter[str], problem: str, where: Mapping[str, str] | None
) -> LexprobeError:
    name = table.name(column)
    fix = "Remove the rows that should not count, and that column."
    if where is not None:
        fix = (
            f"Choose rows with --where {name}=VALUE (in a task.yaml, `where`), or keep all with"
            f" --where '{name}={ANY_VALUE}'."
        )
    return LexprobeError(f"{table.path}: the column {name}, with {_listed(values)}, {problem}. {fix}")


def _values(table: Table, column: int) -> Counter[str]:
    values: Counter[str] = Counter()
    for cell, count in Counter(row.cell(column) for row in table.rows).items():
        values[_key(cell)] += count
    return values


def _key(cell: str) -> str:
    return fold(tidy(cell))


def _listed(values: Counter[str]) -> str:
    return excerpt(", ".join(value or "(empty)" for value, _ in values.most_common(20)))

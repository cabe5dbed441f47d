from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.inputs.numbers import read_numbers


def numbers(*cells):
    return list(read_numbers(Path("ratings.csv"), dict(enumerate(cells, 2))).values())


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["7,5", "-,25", "3"], [7.5, -0.25, 3]),
        (["\N{MINUS SIGN}1.5", "+2.", "1E-3", "７．５"], [-1.5, 2, 0.001, 7.5]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
    ],
)
def test_numbers_as_people_type_them(cells, expected):
    assert numbers(*cells) == expected


@pytest.mark.parametrize("cells", [["1,234", "987"], ["1,234", "7.5"], ["1.234", "7,5"]])
def test_what_may_be_thousands_is_refused(cells):
    with pytest.raises(LexprobeError, match=r"line 2: .* could be 1\.234 or 1234"):
        numbers(*cells)


@pytest.mark.parametrize("cell", ["nan", "inf", "1e999", "n/a", "75%", "1,234.5", "1_000", "(1.5)"])
def test_anything_else_is_refused_with_its_line(cell):
    with pytest.raises(LexprobeError, match=r"line 3: .* not a plain number"):
        numbers("1", cell)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_floats_are_read_back_with_either_decimal_mark(values, mark):
    values = [0.5, *values]
    assert numbers(*(repr(value).replace(".", mark) for value in values)) == values

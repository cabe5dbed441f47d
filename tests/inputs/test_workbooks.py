import datetime
import zipfile

import pytest
from lexprobe.errors import LexprobeError
from lexprobe.inputs import workbooks
from lexprobe.inputs.task_tables import read_task_table

HEADER = ["term", "answer"]


def pairs(path, columns=None):
    return [row.cells[:2] for row in read_task_table(path, "pairs", columns, {})[1]]


def rewrite_sheet(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet1.xml"] = change(members["xl/worksheets/sheet1.xml"])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_the_table_is_found_on_a_later_sheet_below_a_title(workbook):
    path = workbook([["Notes"]], [["Title"], [], [None, "Term", "Answer"], [None, "oak", "tree"]])
    assert read_task_table(path, None, None, {}) == ("pairs", [(4, ("oak", "tree", ""))])


def test_of_two_fitting_sheets_the_first_is_read_and_the_other_named(workbook, capsys):
    assert pairs(workbook([HEADER, ["oak", "tree"]], [HEADER, ["cat", "pet"]])) == [("oak", "tree")]
    assert "not 'Sheet 2'" in capsys.readouterr().err


def test_a_merged_cell_stands_in_each_of_its_rows(workbook):
    def merge(sheet):
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("B4:B5")

    rows = [HEADER, ["robin", "bird"], [None, "animal"], ["oak", "tree"], ["elm"], ["rose"]]
    expected = [("robin", "bird"), ("robin", "animal"), ("oak", "tree"), ("elm", "tree")]
    assert pairs(workbook(rows, change=merge)) == expected


def test_cells_are_read_as_they_show(workbook):
    def pad(sheet):
        sheet["A2"].number_format = "000"

    rows = [HEADER, [7, "agent"], [1984, "novel_x000D_\nyear"], [True, "value"]]
    assert pairs(workbook(rows, change=pad)) == [("007", "agent"), ("1984", "novel\nyear"), ("TRUE", "value")]


@pytest.mark.parametrize("cell", [datetime.date(2024, 3, 1), "#NAME?"])
def test_a_word_that_became_a_date_or_an_error_is_refused(workbook, cell):
    with pytest.raises(LexprobeError, match=r"line 2: .*date or error"):
        pairs(workbook([HEADER, [cell, "gene"]]))


def test_a_date_in_a_column_that_is_not_read_does_no_harm(workbook):
    path = workbook([[*HEADER, "added"], ["oak", "tree", datetime.date(2024, 3, 1)]])
    assert pairs(path) == [("oak", "tree")]


def test_numbered_columns_need_no_header(workbook):
    assert pairs(workbook([["oak", "tree"], ["cat", "pet", "note"]]), ["1", "2"]) == [
        ("oak", "tree"),
        ("cat", "pet"),
    ]


def test_rows_outside_the_stated_size_are_read(workbook):
    path = rewrite_sheet(workbook([HEADER, ["oak", "tree"]]), lambda xml: xml.replace(b"A1:B2", b"A1:A1"))
    assert pairs(path) == [("oak", "tree")]


def test_damaged_and_older_workbooks_are_refused(file, workbook):
    cut = rewrite_sheet(workbook([HEADER, ["oak", "tree"]]), lambda xml: xml[: xml.index(b"<row") + 9])
    for path in (file("term,answer", "text.xlsx"), cut):
        with pytest.raises(LexprobeError, match="not a readable"):
            pairs(path)
    with pytest.raises(LexprobeError, match=r"Save it as \.xlsx"):
        pairs(file("", "old.xls"))


def test_the_limit_on_size_holds_for_what_a_workbook_unpacks_to(workbook, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_BYTES", 10**5)
    with pytest.raises(LexprobeError, match="unpacks to over the limit"):
        pairs(rewrite_sheet(workbook([HEADER]), lambda xml: xml + b" " * 10**5))

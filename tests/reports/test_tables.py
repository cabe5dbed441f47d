"""Names and words stay text in every format."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lexprobe.rendering.latex import as_latex
from lexprobe.rendering.tables import Table, as_csv, as_markdown, as_text
from markdown_it import MarkdownIt

PIECES = [*"a1 \\`*_|~$&<>[]()!#:/^%{}=+-@,;.\"'", "b>", "&amp;", "http://x.y", "a@b.c"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).map(str.strip).filter(bool)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@given(TEXTS)
@example("<img src=x>")
@example("![a](b) [c](d) <http://e> **f** `g` ~~h~~ a|b \\|")
def test_a_cell_of_markdown_renders_as_it_was_written(text):
    page = Rendered(as_markdown(Table(["name", "score"], [[text, "1"]])))
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td"}
    assert [cell for cell in page.text.split("\n") if cell] == ["name", "score", text, "1"]


@given(TEXTS)
@example("\\input{secret} 100% a_b & $x^2$ #1 ~")
def test_a_cell_of_latex_holds_no_command_of_its_own(text):
    row = as_latex(Table(["name"], [[text]])).splitlines()[4].removesuffix(r" \\")
    assert not set(re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][*]\}", "", row)) & set("\\&%$#_{}~^")


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_a_spreadsheet_takes_no_word_for_a_formula(text):
    [_, [cell, figure]] = csv.reader(io.StringIO(as_csv(Table(["name", "change"], [[text, -0.5]]))))
    assert (cell[0], figure) == ("'", "-0.5")


@pytest.mark.parametrize("write", [as_text, as_markdown, as_latex, as_csv])
def test_words_that_look_like_numbers_or_missing_values_are_unchanged(write):
    words = ["nan", "null", "None", "NA", "no", "007", "1e3"]
    assert (
        re.findall(r"\w+", write(Table(["-"], [[word] for word in words])).partition("nan")[2])[:6]
        == words[1:]
    )


@pytest.mark.parametrize("write", [as_text, as_markdown, as_latex, as_csv])
def test_a_name_can_neither_break_a_line_nor_steer_the_terminal(write):
    plain, odd = (write(Table(["name"], [[name]], title=name)) for name in ("a b", "a\n\x1b[2J\u202eb"))
    assert len(odd.splitlines()) == len(plain.splitlines())
    assert not {"\x1b", "\u202e"} & set(odd)


def test_a_wide_table_is_printed_whole_and_plain(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("FORCE_COLOR", "1")
    cells = ["[bold]x[/bold]", ":smile:", *(f"[{number}.0, 99.9]" for number in range(20))]
    text = as_text(Table([f"[red]{number}" for number in range(22)], [cells]))
    assert re.split(r"  +", text.splitlines()[-1]) == cells
    assert (text.count("[red]"), "\x1b" in text) == (22, False)

import pytest


@pytest.fixture
def file(tmp_path):
    """A file with exactly these bytes, or this text in UTF-8."""

    def make(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def workbook(tmp_path):
    """An .xlsx file with a sheet per list of rows. `change` may edit the first sheet."""

    def make(*sheets, change=None):
        import openpyxl

        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet(f"Sheet {number + 1}") if number else book.active
            for row in rows:
                sheet.append(row)
        if change:
            change(book.active)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return make

"""Tables that Excel opens as written: text stays text, and never becomes a formula."""

import codecs
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain
from urllib.parse import quote

import xlsxwriter
from pydantic import HttpUrl


class Link(str):
    """Text that can be clicked in a workbook, if it is a web address that Excel takes."""


Cell = str | int | float | datetime | date

MAX_CELL_UNITS = 32_767
"""Excel's limit, in UTF-16 code units. It breaks a CSV row apart at a longer cell."""
ROWS_PER_SHEET = 1_048_575
LINKS_PER_SHEET = 65_530
CUT_NOTICE = "…[cut at Excel's limit; the JSON Lines export has the whole text]"

PIECE_BYTES = 2**18
_WEB_ADDRESS = re.compile(r"https?://[^\W_][^\s\x00-\x1f\ufffe\uffff]*", re.IGNORECASE)
_MAX_LINK_CHARS = 2_079
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,:/eE+-]*")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """What the `csv` module would write. It takes longer over a text than all the rest does."""
    pending = bytearray(codecs.BOM_UTF8)  # Or Excel reads the file in the system's code page.
    for cells in chain([map(_quoted, header)], (map(_csv_cell, row) for row in rows)):
        pending += f"{','.join(cells)}\r\n".encode()
        if len(pending) > PIECE_BYTES:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)


def xlsx_bytes(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], widths: Sequence[int]
) -> Iterator[bytes]:
    """Rows go to disk as they come; a zip archive can be sent only once it is whole."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as archive:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        with xlsxwriter.Workbook(archive, options) as workbook:
            time_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
            date_format = workbook.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
            sheet, line = _new_sheet(workbook, header, widths), 0
            for row in rows:
                if line == ROWS_PER_SHEET:
                    sheet, line = _new_sheet(workbook, header, widths), 0
                line += 1
                for column, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(line, column, cell)
                    elif isinstance(cell, datetime) and cell.year > 1900:
                        sheet.write_datetime(line, column, cell.replace(tzinfo=None), time_format)
                    elif isinstance(cell, date) and cell.year > 1900:
                        sheet.write_datetime(line, column, cell, date_format)
                    elif sheet.hlink_count < LINKS_PER_SHEET and _is_clickable(cell):
                        sheet.write_url(line, column, str(cell))
                    elif cell:
                        sheet.write_string(line, column, _xlsx_text(str(cell)))
        archive.seek(0)
        while piece := archive.read(PIECE_BYTES):
            yield piece


def _new_sheet(
    workbook: xlsxwriter.Workbook, header: Sequence[str], widths: Sequence[int]
) -> xlsxwriter.worksheet.Worksheet:
    sheet = workbook.add_worksheet()
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.write_row(0, 0, header, workbook.add_format({"bold": True, "bg_color": "#E8EEF2"}))
    sheet.freeze_panes(1, 0)
    return sheet


def _is_clickable(cell: Cell) -> bool:
    """One malformed address makes Excel offer to repair the whole workbook."""
    if not (isinstance(cell, Link) and _WEB_ADDRESS.fullmatch(cell)):
        return False
    try:
        HttpUrl(cell)
    except ValueError:
        return False
    return len(quote(cell, safe="%/:?=&#")) <= _MAX_LINK_CHARS


def _csv_cell(cell: Cell) -> str:
    if not isinstance(cell, str):
        return f"{cell:%Y-%m-%d %H:%M:%S}" if isinstance(cell, datetime) else str(cell)
    if not cell:
        return cell
    if _FORMULA_START.match(cell):
        cell = f"'{cell}"
    elif _NUMBER_OR_DATE.fullmatch(cell):
        cell += "\t"  # Otherwise a long id is rounded to 4.75E+15.
    return _quoted(_fitted(cell))


def _quoted(text: str) -> str:
    if "\n" in text or "," in text or '"' in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _xlsx_text(text: str) -> str:
    # XlsxWriter takes a string within these tags for its own markup, and writes it unescaped.
    return _fitted(text + " " if text.startswith("<r>") and text.endswith("</r>") else text)


def _fitted(text: str) -> str:
    is_short = 2 * len(text) <= MAX_CELL_UNITS  # A character takes two units at most.
    if is_short or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL_UNITS:
        return text
    room = 2 * (MAX_CELL_UNITS - len(CUT_NOTICE))
    return units[:room].decode("utf-16-le", "ignore") + CUT_NOTICE

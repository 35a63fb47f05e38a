"""A script that prints a workbook's sheets and rows as pickles.

calamine holds a whole sheet in memory, and aborts its process when that runs out. A few kilobytes
of xlsx can ask for any amount, so it gets a process of its own, with a limit.
"""

import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum


def _messages(path: str) -> Iterator[tuple[str, Any]]:
    try:
        # Opened as a stream, so that the format is told by content and not by name.
        with open(path, "rb") as file:  # noqa: PTH123
            workbook = CalamineWorkbook.from_filelike(file)
        for sheet in workbook.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                yield "hidden", sheet.name
                continue
            yield "sheet", sheet.name
            yield from (("row", row) for row in _rows(workbook.get_sheet_by_name(sheet.name)))
    except PasswordError:
        yield "error", ("workbook_password", "")
    except Exception as error:
        yield "error", ("workbook_unreadable", str(error))


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """From row 1 on. A cell merged down over several rows counts in each of them."""
    if sheet.start is None:
        return
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged_down.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        has_own_cells = any(cell != "" for cell in cells)
        for column, (bottom, cell) in carried.items():
            if number <= bottom and has_own_cells:
                cells[column] = cell
        for column, bottom in merged_down.get(number, ()):
            if 0 <= column < len(cells):
                carried[column] = bottom, cells[column]
        yield cells


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for message in _messages(sys.argv[1]):
        pickle.dump(message, sys.stdout.buffer)

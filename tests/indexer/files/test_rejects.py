from python_calamine import CalamineWorkbook

from indexer.files import RejectsFile
from tests.reading import METRO, WATER, read, workbook

TABLE = f"甲,乙,日期\n停水,{WATER},25/02/2024\n通车,{METRO},某天\n"


def rejects_of(tmp_path, name, table=TABLE):
    with RejectsFile(tmp_path / name) as rejects:
        for each in read(tmp_path / "a.csv", table, columns={"甲": "title"}).rejections:
            rejects.add(each)
    return rejects.path


def test_mended_rows_are_read_as_their_table_was(tmp_path):
    whole = read(tmp_path / "b.csv", TABLE.replace("某天", "01/02/2024"), columns={"甲": "title"})
    lines = rejects_of(tmp_path, "a.rejects.jsonl")
    assert (
        read(lines, lines.read_text("utf-8").replace("某天", "01/02/2024")).articles
        == whole.articles[1:]
    )

    book = rejects_of(tmp_path, "a.rejects.xlsx")
    header, row = CalamineWorkbook.from_path(book).get_sheet_by_index(0).to_python()
    row[header.index("日期")] = "01/02/2024"
    assert read(workbook(book, Sheet1=[header, row])).articles == whole.articles[1:]


def test_a_text_that_excel_cannot_hold_is_not_imported_cut_short(tmp_path):
    book = rejects_of(tmp_path, "a.xlsx", TABLE.replace(METRO, METRO * 2000))
    (rejection,) = read(book).rejections
    assert ("Excel's limit" in rejection.cause, rejection.column) == (True, "乙")

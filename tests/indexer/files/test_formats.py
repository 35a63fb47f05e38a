import gzip
import json
import zipfile
from datetime import datetime

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import InputError, NotFound
from indexer.files import ReadOptions, article_from_record, workbooks
from indexer.files.sources import MAX_ROW_CHARS
from tests.reading import METRO, MILK, WATER, json_lines, read, workbook

RECORDS = [{"id": "a", "content": WATER}, {"id": "b", "content": MILK}]
LINES = json_lines(RECORDS)


@pytest.mark.parametrize(
    "saved",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", ",\n"),
        LINES.replace("\n", ""),
        LINES.encode("gbk"),
        gzip.compress(LINES.encode()),
        b"".join(gzip.compress(json_lines([each]).encode()) for each in RECORDS),
        json.dumps(RECORDS),
        f"```json\n{LINES}```",
        f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
        f"// 一月导出\n{json.dumps(RECORDS, indent=2)}",
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps([each]) for each in RECORDS),
        "\n".join(json.dumps(each, indent=2) for each in RECORDS),
        json.dumps({"RECORDS": RECORDS}, indent=2),
        json.dumps({"code": 0, "data": {"total": 2, "新闻": RECORDS}}),
        json.dumps({"title": "一月导出", "items": RECORDS}),
        json.dumps({"hits": {"hits": [{"_id": each["id"], "_source": each} for each in RECORDS]}}),
        json_lines({"_id": {"$oid": each["id"]}, "content": each["content"]} for each in RECORDS),
        json_lines(each | {"source": float("nan")} for each in RECORDS),
    ],
    ids=lambda _: "",
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
def test_json_reads_the_same_in_any_shape(tmp_path, saved, name):
    reading = read(tmp_path / name, saved)
    assert reading.rejections == []
    assert reading.articles == [article_from_record(each, ReadOptions()) for each in RECORDS]


def test_nested_and_mongo_values(tmp_path):
    record = {
        "text": WATER,
        "created_at": {"$date": {"$numberLong": "1610670973000"}},
        "user": {"screen_name": "示例账号", "followers": 12},
        "comments": [{"text": "好"}],
    }
    reading = read(tmp_path / "a.jsonl", json_lines([record]))
    assert (reading.each("author"), reading.times()) == (
        ["示例账号"],
        ["2021-01-15T08:36:13+08:00"],
    )
    assert reading.each("extra") == [{"user.followers": "12", "comments": '[{"text":"好"}]'}]


def test_half_an_emoji_does_not_cost_the_post(tmp_path):
    assert read(tmp_path / "a.jsonl", '{"content": "供水\\ud83d"}').each("content") == ["供水"]


def test_bad_lines_are_named_and_the_rest_is_read(tmp_path):
    lines = '{"content": "写到一半\n' + LINES + '{"title": ""}\n17\n{"别的": 1}\n' + "[" * 5000
    reading = read(tmp_path / "a.jsonl", lines)
    assert reading.each("id") == ["a", "b"]
    assert [each.place.line for each in reading.rejections] == [1, 4, 5, 6, 7]


def test_json_with_unknown_keys_lists_them(tmp_path):
    (rejection,) = read(tmp_path / "a.json", json.dumps({"data": [{"甲": "停水"}] * 3})).rejections
    assert "'甲'" in rejection.cause


def test_an_array_larger_than_one_read_keeps_its_line_numbers(tmp_path):
    records = [{"content": f"{WATER * 30}{number}"} for number in range(600)] + [{"content": ""}]
    reading = read(tmp_path / "a.json", json.dumps(records, indent=1, ensure_ascii=False))
    assert reading.each("content") == [each["content"] for each in records[:-1]]
    assert [each.place.line for each in reading.rejections] == [2 + 3 * 600]


@pytest.mark.parametrize("missing", [1, 12])
def test_an_array_that_is_cut_short_says_so(tmp_path, missing):
    reading = read(tmp_path / "a.json", json.dumps(RECORDS, indent=1)[:-missing])
    assert reading.each("id")[0] == "a"
    assert "Not valid JSON" in reading.rejections[0].cause


def test_a_truncated_gzip_gives_its_whole_rows_and_an_error(tmp_path):
    bodies = [f"{WATER}{number**5}" for number in range(300)]
    packed = gzip.compress(("正文\n" + "\n".join(bodies)).encode())
    reading = read(tmp_path / "a.csv.gz", packed[: len(packed) * 3 // 4])
    assert 100 < len(reading.articles) < 300
    assert reading.each("content") == bodies[: len(reading.articles)]
    assert "cut short" in reading.rejections[0].cause


def test_a_gzip_that_expands_without_end_is_refused_before_its_first_row(tmp_path):
    reading = read(tmp_path / "a.jsonl.gz", gzip.compress(LINES.encode() * 20_000) * 2000)
    assert not reading.articles
    assert "limit of 100 times" in reading.rejections[0].cause


@pytest.mark.parametrize(("name", "start"), [("a.jsonl", LINES), ("a.csv", "正文\n甲\n乙\n")])
def test_a_line_over_the_limit_costs_only_itself(tmp_path, name, start):
    reading = read(tmp_path / name, start + "x" * (MAX_ROW_CHARS + 9) + "\n" + start)
    assert len(reading.articles) == 4
    assert [f"{MAX_ROW_CHARS:,}" in each.cause for each in reading.rejections] == [True]


def test_a_vendor_workbook(tmp_path):
    path = workbook(
        tmp_path / "misnamed.xls",
        概览=[["来源", "数量"], ["云溪日报", 2]],
        新闻={
            2: ["一月舆情汇总"],
            4: ["序号", "标题", "媒体名称", "发布时间", "阅读数"],
            5: [1, "恢复供水", "云溪日报", datetime(2021, 1, 15, 8, 36), 1200],
            6: [2, "青禾回应", "临江晚报", "哪天", 3],
        },
        微博=[["微博id", "微博正文"], ["4750000000000001", METRO], [475000000000002, MILK]],
        取整=[["微博id", "微博正文"], [4750000000000010, WATER]],
    )
    reading = read(path)
    assert reading.times()[0] == "2021-01-15T08:36:00+08:00"
    assert reading.articles[0].extra == {"序号": "1", "阅读数": "1200"}
    assert reading.each("id")[1:3] == ["4750000000000001", "475000000000002"]
    assert [str(each.place) for each in reading.rejections] == [f"{path}, sheet 新闻, row 7"]
    assert "sheet 取整: The ids were rounded" in reading.notices
    assert "sheet 概览: The sheet is left out" in reading.notices


def test_merged_cells_and_hidden_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        shown, hidden = book.add_worksheet(), book.add_worksheet("草稿")
        for sheet in (shown, hidden):
            sheet.write_column(0, 1, ["标题", "恢复供水", "青禾回应"])
        shown.write(0, 0, "来源")
        shown.merge_range(1, 0, 2, 0, "云溪日报")
        hidden.hide()
    reading = read(tmp_path / "a.xlsx")
    assert reading.each("source") == ["云溪日报", "云溪日报"]
    assert "草稿: The sheet is hidden" in reading.notices


def test_a_small_workbook_that_asks_for_endless_memory_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "标题")
        sheet.write("CA1000000", "远")
    assert "limit of 1 GB" in read(tmp_path / "a.xlsx").rejections[0].cause


def test_a_workbook_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**21)
    assert "limit of 1 MB" in read(tmp_path / "a.xlsx").rejections[0].cause


def test_a_web_page_saved_as_xls(tmp_path):
    page = f"<html><table><tr><th>标题<th>正文<tr><td>恢复供水<td>{WATER}<br>{MILK}</table></html>"
    assert read(tmp_path / "a.xls", page).each("content") == [f"{WATER}\n{MILK}"]


def test_plain_text_is_one_article_unless_told_otherwise(tmp_path):
    reading = read(tmp_path / "a.txt", f"恢复供水\n\n{WATER}\n{METRO}\n")
    assert (reading.each("title"), reading.each("content")) == (["恢复供水"], [f"{WATER}\n{METRO}"])
    assert "--format lines" in reading.notices
    assert read(tmp_path / "a.txt", format="lines").each("content") == ["恢复供水", WATER, METRO]


def test_a_heading_inside_prose_is_not_a_header(tmp_path):
    prose = f"恢复供水\n摘要\n{WATER}\n标题，内容\n{METRO}"
    assert read(tmp_path / "a.txt", prose).each("title") == ["恢复供水"]


def test_a_folder_is_read_in_order_and_one_bad_file_stops_nothing(tmp_path):
    (tmp_path / "b").mkdir()
    files = {
        "a.csv": "甲,乙\n1,2\n",
        "b/c.JSONL": LINES,
        "d.txt": METRO,
        "e.pdf": "",
        "~$f.xlsx": "",
    }
    for name, content in (files | {"a.rejects.jsonl": "{"}).items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    reading = read(tmp_path)
    assert reading.each("content") == [WATER, MILK, METRO]
    assert [each.place.file for each in reading.rejections] == [str(tmp_path / "a.csv")]
    assert "e.pdf: Left out" in reading.notices


def test_missing_and_empty_places_are_errors(tmp_path):
    with pytest.raises(NotFound):
        read(tmp_path / "missing.csv")
    with pytest.raises(InputError, match="no file to read"):
        read(tmp_path)


@pytest.mark.parametrize("content", [b"%PDF-1.7 text", b"PK\x03\x04broken", bytes(range(256)) * 4])
def test_other_kinds_of_file_are_not_imported_as_text(tmp_path, content):
    reading = read(tmp_path / "a.dat", content)
    assert (len(reading.articles), len(reading.rejections)) == (0, 1)


PIECES = [
    *'{}[]",:\n\t\\ 1\0#',
    "title",
    '"content"',
    '"id"',
    "正文",
    "日期",
    "\ufeff",
    "null",
    "\\ud83d",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.binary(max_size=2))
def test_no_file_crashes_the_reader(tmp_path, text, junk):
    for name in ("a.csv", "a.json", "a.txt"):
        reading = read(tmp_path / name, text.encode() + junk)
        assert reading.articles or reading.rejections or reading.notices


@pytest.mark.parametrize("name", ["gb\0", "国标", "hex"])
def test_what_is_no_encoding_is_refused(name):
    with pytest.raises(InputError, match="is not an encoding"):
        ReadOptions(encoding=name)


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.csv", "\t"), ("a.txt", ",")])
@pytest.mark.parametrize("lines", [3, 1000, 2500])
def test_long_cells_of_many_lines_stay_whole(tmp_path, name, separator, lines):
    bodies = ["\n".join(f"{row}-{n}, {WATER}" for n in range(lines)) for row in range(3)]
    rows = [f'第{row}问何时来水{separator}"{body}"' for row, body in enumerate(bodies)]
    table = "\r\n".join([f"question{separator}answer_1", *rows])
    assert read(tmp_path / name, table).each("content") == bodies

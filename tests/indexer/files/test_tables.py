import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import InputError
from indexer.files import (
    ReadOptions,
    Vocabulary,
    read_rows,
)
from tests.reading import METRO, MILK, WATER, read

CLEAN = f"标题,正文,来源\n恢复供水,{WATER},云溪日报\n青禾回应,{MILK},临江晚报\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        "sep=^\n" + CLEAN.replace(",", "^"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```\n",
        "一月舆情汇总,,\n导出时间：2021-02-01\n\n" + CLEAN,
        "标题,一月舆情汇总\n" + CLEAN,
        CLEAN + "合计,2,\n",
        CLEAN + "共 2 条\n",
        CLEAN.replace("标题,正文,来源", " TITLE ,Content,ＳＯＵＲＣＥ"),
        CLEAN.replace("标题,正文,来源", "標題*,正文（全文）,來源："),
        CLEAN.replace("\n青禾", "\n\n\ufeff标题,正文,来源\n青禾"),
        f"标题,正文,来源\n恢复供水,{WATER},云溪日报\n来源,标题,内容\n临江晚报,青禾回应,{MILK}\n",
        f",标题,正文,来源\n0,恢复供水,{WATER},云溪日报\n1,青禾回应,{MILK},临江晚报\n",
        *(CLEAN.encode(name) for name in ("utf-8-sig", "gbk", "utf-16", "utf-16-le")),
    ],
    ids=lambda _: "",
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved, name):
    clean, reading = read(tmp_path / "clean.csv", CLEAN), read(tmp_path / name, saved)
    assert clean.each("content") == [WATER, MILK]
    assert (reading.articles, reading.rejections) == (clean.articles, [])


def test_big5_is_detected_and_announced(tmp_path):
    reading = read(
        tmp_path / "a.csv", "標題,內容\n城東恢復供水,雲溪市水務局通報。\n".encode("big5")
    )
    assert reading.each("content") == ["雲溪市水務局通報。"]
    assert "--encoding" in reading.notices


def test_a_long_file_is_not_misjudged_where_its_sample_ends(tmp_path):
    for encoding in ("utf-8", "gb18030", "utf-16"):
        table = "正文\n" + f"{WATER * 50}\n" * 100
        assert (
            read(tmp_path / "a.csv", table.encode(encoding)).each("content") == [WATER * 50] * 100
        )


def test_a_charset_quoted_in_a_body_does_not_count(tmp_path):
    body = f"charset=gb18030 {WATER}"
    assert read(tmp_path / "a.csv", f"content\n{body}\n").each("content") == [body]


def test_damaged_bytes_cost_only_their_row(tmp_path):
    reading = read(tmp_path / "a.csv", CLEAN.encode().replace("管".encode(), b"\xe7\xff"))
    assert reading.each("content") == [MILK]
    assert [(each.place.line, "--encoding" in each.cause) for each in reading.rejections] == [
        (2, True)
    ]


def test_a_wrong_encoding_is_named(tmp_path):
    (rejection,) = read(tmp_path / "a.csv", CLEAN.encode("gbk"), encoding="utf-8").rejections
    assert "--encoding" in rejection.cause


@given(
    st.lists(st.text('供水甲a ,;"\t\n', max_size=12).map("文{}字".format), min_size=1, max_size=5)
)
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path, bodies):
    for separator in ",;\t":
        table = io.StringIO()
        rows = [("content", "source"), *((body, "云溪日报") for body in bodies)]
        csv.writer(table, delimiter=separator).writerows(rows)
        assert read(tmp_path / "a.csv", table.getvalue()).each("content") == bodies


def test_rows_are_named_by_the_line_they_start_on(tmp_path):
    reading = read(tmp_path / "a.csv", '正文,日期\n"第一段\n第二段",\n\n正文二,哪天\n')
    assert reading.each("content") == ["第一段\n第二段"]
    assert [each.place.line for each in reading.rejections] == [5]


@pytest.mark.parametrize("later", [MILK, f'"{MILK}"'])
def test_an_unclosed_quote_does_not_swallow_later_rows(tmp_path, later):
    reading = read(tmp_path / "a.csv", f'标题,正文\n甲,"写到一半\n乙,{later}\n丙,{METRO}\n')
    assert reading.each("content") == [MILK, METRO]
    assert [(each.place.line, "quote" in each.cause) for each in reading.rejections] == [(2, True)]


def test_quotes_that_are_only_text_stay(tmp_path):
    reading = read(tmp_path / "a.tsv", f'标题\t正文\n"青禾"回应\t{MILK}\n')
    assert reading.each("title") == ['"青禾"回应']


def test_rows_that_do_not_fit_the_header_are_rejected(tmp_path):
    table = f"标题,正文,来源\n甲,前半,后半,云溪日报\n断开的一行\n丙,{METRO}\n"
    reading = read(tmp_path / "a.csv", table)
    assert [each.place.line for each in reading.rejections] == [2, 3]
    assert reading.each("content") == [METRO]


def test_in_a_single_column_commas_are_text(tmp_path):
    assert read(tmp_path / "a.csv", "content\nfirst, second\n").each("content") == ["first, second"]


def test_an_unknown_layout_lists_the_columns_and_names_the_flag(tmp_path):
    path = tmp_path / "a.csv"
    reading = read(path, "甲;出处\n停水;云溪日报\n")
    assert not reading.articles
    assert all(part in reading.rejections[0].cause for part in ("'甲', '出处'", "--map"))
    mapped = read(path, "甲;出处\n停水;云溪日报\n", columns={"甲": "content"})
    assert mapped.each("content") == ["停水"]


def test_the_map_overrules_and_can_demote(tmp_path):
    reading = read(
        tmp_path / "a.csv", CLEAN, columns={"来源": "extra", "标题": "content", "无": "url"}
    )
    assert reading.articles[0].content == "恢复供水"
    assert reading.articles[0].extra == {"正文": WATER, "来源": "云溪日报"}
    assert "'无', which is not a column" in reading.notices
    with pytest.raises(InputError, match="names no field"):
        read(tmp_path / "a.csv", columns={"正文": "bodytext"})


def test_rows_of_another_kind_are_read_by_their_own_vocabulary(tmp_path):
    events = Vocabulary({"user_id": ["用户"], "item_id": []}, [("user_id",), ("item_id",)])
    (tmp_path / "a.csv").write_text("用户;Item ID\n7;a1\n", encoding="utf-8")
    (row,) = read_rows([tmp_path / "a.csv"], events, ReadOptions())
    assert (row.get("user_id"), row.get("item_id"), row.place.line) == ("7", "a1", 2)

"""Tables without a header, and bodies with line breaks and no quotes."""

import pytest

from tests.reading import METRO, MILK, WATER, read

ROWS = [
    ("城东今晚恢复供水", WATER, "云溪日报", "2021-01-15 08:36", "https://example.com/1"),
    (
        "青禾乳业回应投诉",
        f"a, b, c, d, e, f {MILK}",
        "临江晚报",
        "2021-01-16 09:05",
        "https://example.com/2",
    ),
]


@pytest.mark.parametrize("above", ["", "一月舆情汇总\n", "甲\t乙\t丙\t丁\t戊\n", "0\t1\t2\t3\t4\n"])
def test_a_table_without_a_known_header_loses_no_row(tmp_path, above):
    rows = "".join("\t".join(row) + "\n" for row in ROWS)
    clean = read(tmp_path / "clean.csv", "标题\t正文\t来源\t时间\t链接\n" + rows)
    reading = read(tmp_path / "a.csv", above + rows)
    assert (reading.each("content"), reading.times()) == (clean.each("content"), clean.times())
    assert ("has no header" in reading.notices) == ("\t" not in above)
    if "甲" not in above:
        assert reading.articles == clean.articles


def test_a_single_column_of_posts_needs_no_header(tmp_path):
    posts = [WATER, f"OK, {MILK}", METRO, WATER + MILK]
    assert read(tmp_path / "a.csv", "\n".join(posts)).each("content") == posts


def test_a_cell_that_names_a_field_makes_no_header(tmp_path):
    table = f"7,text,{WATER},2021-01-15\n8,video,{MILK},2021-01-16\n"
    assert read(tmp_path / "a.csv", table).each("content") == [WATER, MILK]


def test_where_the_first_row_could_be_a_header_the_user_decides(tmp_path):
    (rejection,) = read(tmp_path / "a.csv", "城东今晚停水,云溪\n城西明早停电,临江\n").rejections
    assert "--no-header" in rejection.cause
    reading = read(tmp_path / "a.csv", header=False, columns={"column 1": "title"})
    assert reading.each("title") == ["城东今晚停水", "城西明早停电"]
    reading = read(tmp_path / "b.csv", f"2021,{METRO}\n1,{WATER}\n", header=True)
    assert reading.each("content") == [WATER]


@pytest.mark.parametrize("header", ["标题,正文,来源", "正文,标题,来源", "标题,来源,正文"])
@pytest.mark.parametrize("body", [f"{WATER}\n{MILK}", f"{WATER}\n{METRO}\n{MILK}"])
def test_a_body_with_bare_line_breaks_is_joined(tmp_path, header, body):
    line = header.replace("标题", "{0}").replace("正文", "{1}").replace("来源", "云溪") + "\n"
    rows = line.format("甲", METRO) + line.format("乙", body) + line.format("丙", METRO)
    reading = read(tmp_path / "a.csv", f"{header}\n{rows}")
    assert (reading.each("content"), reading.rejections) == ([METRO, body, METRO], [])
    assert reading.each("source") == ["云溪"] * 3
    assert "line 3: A body has a line break" in reading.notices


def test_short_rows_and_footnotes_are_not_joined(tmp_path):
    table = f"标题,正文,来源\n甲,{WATER}\n乙,{MILK}\n丙,{METRO},云溪\n"
    assert read(tmp_path / "a.csv", table).each("content") == [WATER, MILK, METRO]
    table = f"标题,正文\n甲,{WATER}\n注：以上为抽样，仅供参考。\n"
    assert read(tmp_path / "a.csv", table).each("content") == [WATER]


def test_two_lines_that_may_be_one_row_are_rejected_with_the_cause(tmp_path):
    reading = read(tmp_path / "a.csv", f"标题,正文,作者\n甲,{WATER},小舟\n乙,前半\n后半,小舟\n")
    assert reading.each("content") == [WATER]
    assert [(x.place.line, "line break" in x.cause) for x in reading.rejections] == [
        (3, True),
        (4, True),
    ]

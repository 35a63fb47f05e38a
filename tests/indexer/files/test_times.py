from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import InputError
from indexer.files import ReadOptions, parse_time
from tests.reading import METRO, MILK, WATER, read

SHANGHAI = ZoneInfo("Asia/Shanghai")
CRAWLED = datetime(2021, 1, 16, 9, 0, tzinfo=SHANGHAI)


def local(cell, **options):
    return str(parse_time(cell, ReadOptions(**options)).astimezone(SHANGHAI))[:19]


@pytest.mark.parametrize(
    "cell",
    [
        "2021-01-15 20:36:13",
        "2021-01-15T12:36:13.000Z",
        "2021-01-15 12:36:13 UTC",
        "2021-01-15 20:36:13+08",
        "2021-01-15 20:36:13 GMT+8",
        "2021-01-1520:36:13",
        "2021/1/15 20:36:13",
        "2021-01-15 20.36.13",
        "2021-01-15_20-36-13",
        "2021.01.15 20:36:13",
        "２０２１－０１－１５　２０：３６：１３",
        "2021年1月15日 20:36:13",
        "2021年01月15日20时36分13秒",
        "2021年1月15日 星期五 下午8:36:13",
        "2021/1/15 下午 08:36:13",
        "二〇二一年一月十五日 晚上八点三十六分十三秒",
        "21年1月15日 20:36:13",
        "发布时间：2021-01-15 20:36:13 来源：云溪日报",
        "来源：云溪网 | 2021年01月15日 20:36:13",
        "临江晚报2021年01月15日20:36:13",
        "2021-01-15 20:36:13 浏览次数：128",
        "更新：2021-01-17 09:00 发布时间：2021-01-15 20:36:13 云溪",
        "1.610714173E+12",
        "Fri Jan 15 20:36:13 +0800 2021",
        "Fri Jan 15 20:36:13 CST 2021",
        "Fri, 15 Jan 2021 12:36:13 GMT",
        "2021-01-15 12:36:13 GMT",
        "2021/1/15 20:36:13 CST",
        "周五, 15 1月 2021 12:36:13 GMT",
        "星期五, 15 一月 2021 20:36:13 +0800",
        "週五, 15 1月 2021 20:36:13 +0800",
        "一月 15, 2021 下午8:36:13",
        "星期五 一月 15 20:36:13 CST 2021",
        "Fri Jan 15 2021 20:36:13 GMT+0800 (中国标准时间)",
        "January 15, 2021 8:36:13 PM",
        "15-Jan-2021 20:36:13",
        "1/15/2021 8:36:13 PM",
        "15.01.2021 20:36:13",
        "20210115203613",
        "20210115T203613",
        1610714173,
        1610714173000,
        "1610714173",
        1610714173.25,
        1610714173000000,
        44211.85848380,
        datetime(2021, 1, 15, 20, 36, 13),
    ],
)
def test_spellings_of_one_moment(cell):
    assert local(cell) == "2021-01-15 20:36:13"


@pytest.mark.parametrize(
    "cell", ["2021年1月15号", "20210115", 44211, date(2021, 1, 15), "2021-1-15"]
)
def test_a_day_starts_at_midnight(cell):
    assert local(cell) == "2021-01-15 00:00:00"


@pytest.mark.parametrize(
    "cell", [None, "", " ", "null", "NaT", "-", 0, "0000-00-00 00:00:00", "未知"]
)
def test_placeholders_are_no_time(cell):
    assert parse_time(cell, ReadOptions()) is None


@pytest.mark.parametrize(
    "cell",
    [
        "2021-02-30",
        "soon",
        "1.61071E+12",
        17,
        "2021-01",
        "2021-01-15 20:36 XYZ",
        "13/13/2021",
        "2021-01-15 25:99",
        "云溪 2021-01-15 晚上8点",
        "会期2021年1月15日至16日",
    ],
)
def test_what_is_not_a_time_is_refused_by_name(cell):
    with pytest.raises(InputError, match=str(cell)[:4]):
        parse_time(cell, ReadOptions())


def test_a_time_without_a_zone_is_in_the_configured_one():
    assert local("2021-01-15 00:36", zone=UTC) == "2021-01-15 08:36:00"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("刚刚", "2021-01-16 09:00:00"),
        ("3小时前", "2021-01-16 06:00:00"),
        ("半小时前", "2021-01-16 08:30:00"),
        ("5分钟前 来自 示例客户端", "2021-01-16 08:55:00"),
        ("2 days ago", "2021-01-14 09:00:00"),
        ("昨天 23:54", "2021-01-15 23:54:00"),
        ("编辑于 昨天 23:54 云溪", "2021-01-15 23:54:00"),
        ("今天08:10", "2021-01-16 08:10:00"),
        ("01月15日 08:36", "2021-01-15 08:36:00"),
        ("12-31 23:00", "2020-12-31 23:00:00"),
        ("Dec 31", "2020-12-31 00:00:00"),
    ],
)
def test_relative_times_need_the_crawl_date(cell, expected):
    assert local(cell, crawled_at=CRAWLED) == expected
    with pytest.raises(InputError, match="--crawl-date"):
        local(cell)


def test_giving_the_crawl_date_later_updates_the_same_articles(tmp_path):
    table = f"正文,发布时间\n{WATER},1月15日 08:36\n{WATER},1月14日 07:00\n"
    undated = read(tmp_path / "a.csv", table)
    dated = read(tmp_path / "a.csv", table, crawled_at=CRAWLED)
    assert undated.times() == [None, None]
    assert "--crawl-date" in undated.notices
    assert dated.times() == ["2021-01-15T08:36:00+08:00", "2021-01-14T07:00:00+08:00"]
    assert dated.each("id") == undated.each("id")
    assert len(set(dated.each("id"))) == 2


def test_times_that_a_spreadsheet_rounded_leave_their_articles_undated(tmp_path):
    reading = read(tmp_path / "a.csv", f"正文,time\n{WATER},1.61071E+12\n")
    assert (reading.times(), reading.rejections) == ([None], [])
    assert "has rounded it" in reading.notices


def test_an_ambiguous_date_is_rejected_until_its_order_is_given(tmp_path):
    table = f"正文,日期\n{WATER},01/02/2024\n"
    (rejection,) = read(tmp_path / "a.csv", table).rejections
    assert rejection.place.line == 2
    assert "--date-order dmy for 2024-02-01 or --date-order mdy for 2024-01-02" in rejection.cause
    assert read(tmp_path / "a.csv", date_order="mdy").times() == ["2024-01-02T00:00:00+08:00"]


def test_a_later_row_can_settle_the_order(tmp_path):
    reading = read(tmp_path / "a.csv", f"正文,日期\n{WATER},01/02/2024\n{MILK},25/02/2024\n")
    assert reading.times() == ["2024-02-01T00:00:00+08:00", "2024-02-25T00:00:00+08:00"]
    assert "--date-order dmy" in reading.notices


def test_rows_that_disagree_settle_nothing(tmp_path):
    table = f"正文,日期\n{WATER},25/02/2024\n{MILK},02/25/2024\n{METRO},01/02/2024\n"
    assert [each.place.line for each in read(tmp_path / "a.csv", table).rejections] == [4]


def test_a_two_digit_year_could_be_anywhere():
    with pytest.raises(InputError, match="ymd for 2021-01-15"):
        local("21-01-15 08:36")


@pytest.mark.parametrize("header", ["日期,时间", "发布日期,发布时间", "Date,Time"])
def test_date_and_clock_in_two_columns_are_joined(tmp_path, header):
    reading = read(tmp_path / "a.csv", f"标题,{header}\n恢复供水,2021/1/15,8:36\n")
    assert reading.times() == ["2021-01-15T08:36:00+08:00"]
    assert reading.each("extra") == [{}]


@given(
    st.text("0123456789-/.:+ TZ年月日时分秒前天小下午十二", max_size=24)
    | st.floats()
    | st.integers()
)
def test_any_cell_is_a_time_or_a_clear_error(cell):
    try:
        moment = parse_time(cell, ReadOptions(crawled_at=CRAWLED))
    except InputError:
        return
    assert moment is None or moment.utcoffset() is not None


@pytest.mark.parametrize(
    "written",
    [
        *("0001-01-01T00:00:00Z", "1/1/0001 12:00:00 AM", "Wed, 30 Nov -0001 00:00:00 +0000"),
        *("1970-01-01 08:00:00", "1970年1月1日", "1969-12-31T16:00:00-08:00", "1900-01-01"),
        *("9999-12-31 23:59:59", "2421-01-15 08:36"),
    ],
)
def test_a_placeholder_or_a_future_time_leaves_its_row_undated(tmp_path, written):
    reading = read(tmp_path / "a.csv", f'正文,时间\n{WATER},"{written}"\n')
    assert (reading.times(), reading.each("date_only")) == ([None], [False])
    assert "Undated" in reading.notices


def test_an_old_date_and_tomorrows_are_kept_and_a_doubted_one_stays_as_text(tmp_path):
    tomorrow = datetime.now(SHANGHAI).replace(microsecond=0) + timedelta(days=1)
    times = ["1970-04-24T21:35:00+08:00", tomorrow.isoformat(), "2421-01-15"]
    reading = read(tmp_path / "a.csv", "正文,时间\n" + "".join(f"{WATER},{t}\n" for t in times))
    assert reading.times() == [*times[:2], None]
    assert reading.articles[2].extra == {"时间": "2421-01-15"}

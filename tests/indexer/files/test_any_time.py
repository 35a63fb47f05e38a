"""Whatever stands where a time should is read or refused, and quickly."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from corpus.errors import InputError
from indexer.files import ReadOptions, parse_time, read_articles
from indexer.files.articles import entry_from_record
from indexer.files.times import date_order_shown_by, in_full
from indexer.intake.subscriptions.plans import retry_at
from tests.feeds import item, rss

_PIECES = """
    2021-01-15 15/01/2021 1月15日 2月29日 0001 9999 00 12 24:00 20:36 :13 .5 e9 E+12 - / . , : + ( )
    年 月 日 点 半 分 秒 前 天 小时 昨天 下午 晚上 十 二 〇 ² ٣ 星期五 北京时间 发布于 来自
    T Z Jan Fri, pm h m ago days GMT CST MDT +0800 -9999 inf nan
"""
PIECES = _PIECES.split()
NUMBERS = st.integers(0, 10**22).map(str) | st.integers(0, 99).map(str)
TEXTS = st.lists(st.sampled_from([*PIECES, *" " * 8]) | NUMBERS, max_size=9).map("".join)
# As mail and feeds write it, with any number in any place.
MAIL_TIMES = st.builds("Fri, {} Jan {} {}:36:13 +{}".format, *[NUMBERS] * 4)
CELLS = st.one_of(TEXTS, TEXTS, MAIL_TIMES, st.text(), st.floats(), st.integers(), st.datetimes())
OPTIONS = st.builds(
    ReadOptions,
    date_order=st.sampled_from([None, "dmy", "mdy", "ymd"]),
    crawled_at=st.none() | st.datetimes(timezones=st.just(UTC)),
)


@settings(max_examples=500)
@given(CELLS, OPTIONS)
def test_any_cell_is_an_articles_time_or_a_clear_error(cell, options):
    assert date_order_shown_by([cell]) in (None, "dmy", "mdy", "ymd")
    try:
        article = entry_from_record({"title": "停水", "published_at": cell}, options).article
    except InputError:
        return
    assert article.in_zone(UTC).published_at == article.published_at


@settings(max_examples=60)
@given(TEXTS | MAIL_TIMES)
def test_no_time_stops_a_feed(tmp_path, written):
    path = tmp_path / "feed.xml"
    path.write_text(rss(item(pubDate=written), item("地铁通车")))
    assert "地铁通车" in [
        each.title for each in read_articles([path], ReadOptions()) if isinstance(each, Article)
    ]


@settings(max_examples=60)
@given(TEXTS | MAIL_TIMES)
def test_any_retry_after_is_at_most_a_day(header):
    now = datetime(2025, 3, 1, tzinfo=UTC)
    assert ((retry_at(header, now) or now) - now).days <= 1


def test_a_number_of_a_million_digits_is_not_worked_out():
    number = "1" * 1_000_000 + "e1"
    assert in_full(number) == number
    with pytest.raises(InputError):
        parse_time(number, ReadOptions())


@pytest.mark.parametrize("gap", ["\n", "\r\n\t\t", " " * 300], ids=["line", "indent", "spaces"])
def test_white_space_from_a_page_does_not_hide_the_clock(gap):
    assert parse_time(f"2021-01-15{gap}20:36", ReadOptions()).time().isoformat() == "20:36:00"

import json
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

import pytest

from corpus.article import Article
from indexer.files import Notice, ReadOptions, Rejection, read_articles
from tests.feeds import item, rss

LINK = "https://yunxi.example/news/1"
BODY = "<p>抢修于凌晨结束。</p><p>水压已恢复。</p>"
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>云溪日报</title><entry>
<title type="html">城东&lt;em&gt;恢复&lt;/em&gt;供水</title><id>{LINK}</id><link href="{LINK}"/>
<updated>2024-03-01T00:30:00Z</updated><author><name>林舟</name></author><category term="民生"/>
<summary>抢修……</summary><content type="html"><![CDATA[{BODY}]]></content></entry></feed>"""
JSON_ITEM = {"id": LINK, "url": LINK, "title": "城东恢复供水", "content_html": BODY}
JSON_ITEM |= {"date_published": "2024-03-01T08:30:00+08:00", "tags": ["民生"]}
JSON_FEED = {
    "items": [JSON_ITEM | {"authors": [{"name": "林舟"}]}],
    "title": "云溪日报",
    "version": "https://jsonfeed.org/version/1.1",
}
WARNING = "<br />\n<b>Deprecated</b>: split() in <b>feed.php</b> on line <b>3</b><br />\n"
RSS_ITEM = item(
    link=LINK,
    description=BODY,
    pubDate="Fri, 01 Mar 2024 00:30:00 UT",
    author="林舟",
    category="民生",
)


@pytest.fixture
def read(tmp_path):
    def read(data, kind=Article, name="feed.xml", **options):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        items = read_articles([tmp_path / name], ReadOptions(**options))
        return [each for each in items if isinstance(each, kind)]

    return read


@pytest.mark.parametrize(
    "data",
    [
        rss(RSS_ITEM),
        "\ufeff\n" + rss(RSS_ITEM).replace("<channel>", "<channel><docs>a&b&nbsp;</docs>"),
        rss(RSS_ITEM, encoding="gb2312").encode("gbk"),
        rss(RSS_ITEM, encoding="gb2312"),
        WARNING.encode() + rss(RSS_ITEM, encoding="gbk").encode("gbk"),
        rss(RSS_ITEM, encoding="iso-8859-1"),
        rss(RSS_ITEM, encoding="utf-16").encode("utf-16"),
        ATOM,
        json.dumps(JSON_FEED, indent=1),
    ],
    ids=["rss", "malformed", "gbk", "says gbk", "warning", "says latin", "utf-16", "atom", "json"],
)
def test_every_kind_of_feed_gives_the_same_article(read, data):
    assert read(data) == [
        Article(
            id=LINK,
            title="城东恢复供水",
            content="抢修于凌晨结束。\n水压已恢复。",
            source="云溪日报",
            author="林舟",
            url=LINK,
            published_at="2024-03-01T08:30:00+08:00",
            tags=("民生",),
        )
    ]


def test_an_item_needs_no_link_zone_or_readable_time(read):
    feed = rss(
        item(guid="7", pubDate="2024-03-01 08:30:00", description='<img src="a.png">见图'),
        item("另一条", link="", pubDate="不久以前"),
    )
    first, second = read(feed, zone=ZoneInfo("Asia/Tokyo"))
    assert (first.url, first.content) == (None, "见图")
    assert first.published_at.isoformat() == "2024-03-01T08:30:00+09:00"
    assert (second.published_at, second.extra) == (None, {"written_time": "不久以前"})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (item(guid="7", link=f"{LINK}?token=1"), item("更正", guid="7", link=f"{LINK}?token=2")),
        (item(link=f"{LINK}?utm_source=a&utm_medium="), item("更正", link=LINK)),
        (item(pubDate="2024-03-01"), item(pubDate="2024-03-01", description="补充")),
    ],
)
def test_an_edited_item_keeps_its_id(read, before, after):
    assert read(rss(before))[0].id == read(rss(item("别的"), after))[1].id


def test_distinct_items_never_share_an_id(read):
    sharing = [
        item("甲", link=LINK),
        item("乙", link=LINK),
        item("乙", link=LINK, description="又"),
    ]
    articles = [
        *read(rss(*sharing, item(guid="7"), item(link="https://yunxi.example", description="一"))),
        *read(rss(item(link="https://yunxi.example", description="二"))),
        *read(rss(item(guid="7"), site="https://linpu.example/")),
    ]
    assert len({each.id for each in articles}) == 7


def test_a_feed_that_is_cut_short_gives_its_whole_items_and_says_so(read):
    cut = rss(item("甲"), item("乙", description="写到一半的正文")).partition("一半")[0]
    assert [each.title for each in read(cut)] == ["甲"]
    assert "cut short" in read(cut, Rejection)[0].cause


def test_a_feed_in_gbk_that_says_utf_8_is_read(read):
    assert read(rss(item()).encode("gbk"))[0].title == "城东恢复供水"


def test_a_feed_with_a_broken_character_is_refused_rather_than_garbled(read):
    feed = rss(item(description="供水" * 20 + "溪")).encode().replace("溪<".encode(), b"\xe6\xba<")
    assert (read(feed), "--encoding" in read(feed, Rejection)[0].cause) == ([], True)


def test_a_feed_may_declare_a_western_encoding(read):
    feed = f'<?xml version="1.0" encoding="Windows-1252"?><rss>{item("Café’s")}</rss>'
    assert read(feed.encode("cp1252"))[0].title == "Café’s"


def test_a_text_that_quotes_a_feed_is_none(read):
    feed = rss(item("甲"))
    assert read(WARNING + feed, name="feed.php")[0].title == "甲"
    assert read("无法连接缓存\n" + feed)[0].title == "甲"
    assert read("怎样写订阅源\n" + feed, name="a.txt")[0].title == "怎样写订阅源"


def test_a_bare_ampersand_is_text(read):
    (article,) = read(
        rss(
            f"<item><title>Q&A：R&D中心;&amp;&mdash;园区</title><link>{LINK}?a=1&reg=2&amp;b</link>"
            "<description><![CDATA[M&A <b>与</b> ?a&copy]]></description></item>"
        )
    )
    assert (article.title, article.url) == ("Q&A：R&D中心;&—园区", f"{LINK}?a=1&reg=2&b")
    assert article.content.startswith("M&A 与")


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('来水了<img src="z.png" alt="[鼓掌]">', "来水了[鼓掌]"),
        ('<img src="new.gif"/>来水了', "来水了"),
        ("<img>标签的用法", "<img>标签的用法"),
    ],
)
def test_a_title_loses_its_pictures(read, written, title):
    assert read(rss(item(written)))[0].title == title


@pytest.mark.parametrize("element", ['content type="text"', "summary"])
def test_atoms_plain_text_is_not_read_as_html(read, element):
    text = "用</p>结束段落，<script>之后的字和&lt;也要保留"
    (article,) = read(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id>'
        "<title>少用&lt;br&gt;换行</title>"
        f"<{element}>{escape(text)}</{element.split()[0]}></entry></feed>"
    )
    assert (article.title, article.content) == ("少用<br>换行", text)


@pytest.mark.parametrize(
    ("elements", "url"),
    [
        ({"guid": "7", "link": "news/1"}, LINK),
        ({"guid": "/news/1"}, LINK),
        ({"link": "//yunxi.example/news/1"}, LINK),
        ({"link": "/news/1?from=https://a.example"}, f"{LINK}?from=https://a.example"),
        ({"guid": "news-1"}, None),
    ],
)
def test_a_relative_link_is_completed(read, elements, url):
    assert read(rss(item(**elements)))[0].url == url


@pytest.mark.parametrize(
    ("written", "note"),
    [
        ("Mon, 01 Jan 0001 08:00:00 +0800", "Undated"),
        ("Thu, 01 Jan 1970 08:00:00 +0800", "missing time"),
        ("Fri, 01 Mar 2424 08:00:00 +0800", "in the future"),
    ],
)
def test_an_item_with_a_time_that_cannot_be_true_is_undated(read, written, note):
    feed = rss(item(pubDate=written))
    assert read(feed)[0].published_at is None
    assert note in read(feed, Notice)[0].message


def test_entities_that_would_fill_the_memory_are_refused(read):
    feed = f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 9000}">\n]><rss>{"&a;" * 9000}</rss>'
    assert "entities expand" in read(feed, Rejection)[0].cause

from unicodedata import normalize

import pytest

from corpus.article import MAX_CONTENT_CHARS
from corpus.errors import InputError, OverLimit
from indexer.files import ReadOptions, article_from_record
from tests.reading import METRO, MILK, WATER, json_lines, read

MOMENT = "2021-01-15T08:36:13+08:00"


def article(**record):
    return article_from_record(record, ReadOptions())


def table_with_ids(ids):
    return "id,正文\n" + "".join(f"{each},{WATER}{number}\n" for number, each in enumerate(ids))


def test_a_file_with_decomposed_accents_gives_the_same_articles(tmp_path):
    table = f"标题,正文,作者\n云溪 Café 开业,{WATER}停水≠停业,ゆず\n"
    decomposed = read(tmp_path / "a.csv", normalize("NFD", table)).articles
    assert decomposed == read(tmp_path / "b.csv", table).articles
    assert (decomposed[0].title, decomposed[0].author) == ("云溪 Café 开业", "ゆず")


def test_a_record_is_composed_and_loses_its_control_characters():
    def record(text):
        return dict.fromkeys(("title", "content", "source", "author", "tags", "备注"), text)

    assert article(**record("Cafe\x08\u0301停\0\x1f水\x9d")) == article(**record("Café停水"))
    assert article(title="\x1b[1;32m来水了\x1b[0m").title == "来水了"
    assert article(content="一\t二\n三\v四").content == "一\t二\n三\v四"


def test_a_given_id_and_rare_forms_of_characters_stay_as_written(tmp_path):
    (post,) = read(tmp_path / "a.csv", "id,正文\ncafe\u0301,云溪\uf96d道封闭\n").articles
    assert (post.id, post.content) == ("cafe\u0301", "云溪\uf96d道封闭")


def test_a_weibo_search_export(tmp_path):
    reading = read(
        tmp_path / "a.csv",
        "\ufeffid,bid,user_id,用户昵称,微博正文,话题,转发数,发布时间,微博图片url,retweet_id\n"
        f'4750000000000001\t,Ka1,77,示例账号,{WATER},"供水,云溪",1.2万,2021-01-15 08:36:13,,\n',
    )
    (post,) = reading.articles
    assert (post.id, post.author, post.content) == ("4750000000000001", "示例账号", WATER)
    assert (post.tags, post.url, reading.times()) == (("供水", "云溪"), None, [MOMENT])
    assert post.extra == {"bid": "Ka1", "user_id": "77", "转发数": "1.2万"}


@pytest.mark.parametrize(
    "record",
    [
        {"note_id": "n1", "desc": WATER, "time": 1610670973000, "video_url": "v", "note_url": "u"},
        {"id": 5, "aweme_id": "n1", "desc": WATER, "create_time": 1610670973, "aweme_url": "u"},
        {"video_id": "n1", "desc": WATER, "create_time": 1610670973, "video_url": "u"},
        {"note_id": "p", "comment_id": "n1", "content": WATER, "time": MOMENT, "note_url": "u"},
        {
            "content_id": "n1",
            "desc": "摘",
            "content_text": WATER,
            "time": MOMENT,
            "content_url": "u",
        },
    ],
)
def test_media_crawler_records(tmp_path, record):
    record |= {"nickname": "示例账号", "last_modify_ts": 1784035834124, "source_keyword": "供水"}
    reading = read(tmp_path / "a.jsonl", json_lines([record]))
    (post,) = reading.articles
    assert (post.id, post.content, post.author, post.url) == ("n1", WATER, "示例账号", "u")
    assert (post.source, reading.times()) == (None, [MOMENT])


def test_a_comment_keeps_its_own_id_beside_its_posts(tmp_path):
    assert read(tmp_path / "a.csv", f"微博id,id,正文\np1,c1,{WATER}\n").each("id") == ["c1"]


def test_a_comment_without_an_id_does_not_replace_its_post():
    assert article(comment_id="", note_id="n1", content=WATER).id != "n1"


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (["4.75E+15"] * 3, "rounded"),
        (["4.75001E+15", "4,75002E+15", "4.75e+15"], "rounded"),
        ([4750000000000010, 4750000000000020, 4750000000000030], "rounded"),
        ([1, 2, 3], "row numbers"),
        ([0], "row numbers"),
        (["task-7"] * 3, "share their"),
        (["9.0", "2.0", "5.0"], "row numbers"),
        (range(5200, 5000, -1), "row numbers"),
        (range(101, 121), "row numbers"),
    ],
)
def test_ids_that_would_collide_are_derived_instead(tmp_path, ids, cause):
    reading = read(tmp_path / "a.csv", table_with_ids(f'"{each}"' for each in ids))
    assert reading.each("id") == [article(content=body).id for body in reading.each("content")]
    assert len(reading.articles) == len(ids)
    assert reading.notices.count(cause) == 1


def test_real_ids_are_kept_without_their_spreadsheet_wrapping(tmp_path):
    ids = ['="4750000000000010"', "'4750000000000021", "48213.0", "12e45", "0071"]
    reading = read(tmp_path / "a.csv", table_with_ids(ids))
    assert reading.each("id") == ["4750000000000010", "4750000000000021", "48213", "12e45", "0071"]
    assert "derived" not in reading.notices


def test_the_user_can_vouch_for_small_and_repeated_ids(tmp_path):
    reading = read(tmp_path / "a.csv", table_with_ids([1, 2, 2]), columns={"id": "id"})
    assert reading.each("id") == ["1", "2", "2"]


def test_a_repeated_id_with_another_text_overwrites_nothing(tmp_path):
    reading = read(tmp_path / "a.csv", f"id,正文\na,{WATER}\na,{MILK}\na,{WATER}\n")
    assert reading.each("id") == ["a", article(content=MILK).id, "a"]
    assert "line 3: The id 'a' came earlier" in reading.notices


def test_a_shared_url_is_no_id(tmp_path):
    table = "url,content\n" + "".join(f"https://example.com/,{each}\n" for each in (WATER, METRO))
    assert len(set(read(tmp_path / "a.csv", table).each("id"))) == 2


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<div><script>track()</script><p>&nbsp;甲<b>乙</b></p><p>丙</p></div>", "甲乙\n丙"),
        ('<a href="/n">#供水#</a> 停水<img alt="[怒]"><br/>又停', "#供水# 停水[怒]\n又停"),
        ("<p><正>供水恢复</p>", "<正>供水恢复"),
        ("<p>第一\n段</p>\n  <p>第二段</p>", "第一\n段\n第二段"),
        ("甲&amp;乙 ?a=1&copy=2", "甲&乙 ?a=1&copy=2"),
        ("若a<b且b>c <img src=x onerror=f()>", "若a<b且b>c <img src=x onerror=f()>"),
        (["第一段", "第二段"], "第一段\n第二段"),
    ],
)
def test_a_body_becomes_plain_text(body, text):
    assert article(content=body).content == text


def test_tags_in_a_title_are_text_and_html_can_be_kept():
    assert article(title="<b>供水</b>").title == "<b>供水</b>"
    kept = article_from_record({"content": "<p>甲&amp;</p>"}, ReadOptions(keep_html=True))
    assert kept.content == "<p>甲&amp;</p>"


@pytest.mark.parametrize(
    "tags", [["供水", "民生"], "供水，民生", "#供水# #民生#", "#供水##民生#", "['供水', '民生']"]
)
def test_tags(tags):
    assert article(title="甲", tags=tags).tags == ("供水", "民生")


def test_an_article_that_we_gave_out_comes_back_the_same(tmp_path):
    original = article_from_record(
        {
            "id": 1,
            "content": "<p>甲</p>",
            "time": MOMENT,
            "tags": ["a,b"],
            "作者": "乙",
            "昵称": "丙",
        },
        ReadOptions(keep_html=True),
    )
    assert original.extra == {"昵称": "丙"}
    given_out = original.model_dump(mode="json") | {"story_id": "0f" * 8, "copies": 3}
    assert read(tmp_path / "a.jsonl", json_lines([given_out])).articles == [original]


def test_a_record_that_is_not_an_article_says_why():
    with pytest.raises(InputError, match="needs a title or a body"):
        article(title=" ", author="甲")
    with pytest.raises(InputError, match="not a whole date"):
        article(title="甲", published_at="昨天")
    with pytest.raises(OverLimit, match=f"{MAX_CONTENT_CHARS:,} characters"):
        article(content="水" * (MAX_CONTENT_CHARS + 1))
    assert len(article(content="水" * MAX_CONTENT_CHARS).content) == MAX_CONTENT_CHARS

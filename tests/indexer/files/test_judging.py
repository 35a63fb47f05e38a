"""Columns whose names are unknown or misleading."""

import json

import pytest

from tests.reading import METRO, MILK, WATER, json_lines, read, workbook

TIMES = ["2021-01-15T08:36:13+08:00", "2021-01-16T09:05:00+08:00"]
WRITTEN = ["2021-01-15 08:36:13", "2021-01-16 09:05:00"]
EPOCHS = [1610670973, 1610759100]
TITLES = ["城东今晚恢复供水", "青禾乳业回应投诉"]
BODIES = [WATER, MILK]
NAMES = ["示例账号", "江边的风"]
LINKS = ["https://example.com/p/k1", "https://example.com/p/k2"]
OUTLETS = ["云溪日报", "临江晚报"]
NOTHING = [None, None]


@pytest.fixture
def table(tmp_path):
    """Reads two rows, given column by column."""

    def table(columns, /, **options):
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return read(tmp_path / "a.jsonl", json_lines(rows), **options)

    return table


@pytest.mark.parametrize(
    ("name", "field", "cells"),
    [
        *((name, "content", BODIES) for name in ("postText", "回答详情", "brief", "x7")),
        *((name, "author", NAMES) for name in ("发帖人", "owner.name", "UP主", "uname", "name")),
        *((name, "url", LINKS) for name in ("arcurl", "详情页", "博文地址")),
        *((name, "source", OUTLETS) for name in ("出处", "mp_name", "报刊名称")),
    ],
)
def test_a_field_is_found_by_its_values(table, name, field, cells):
    reading = table({"title": TITLES, "user_id": [1700000001, 1700000002], name: cells})
    assert reading.each(field) == cells
    assert f"{name!r} is the {field}" in reading.notices
    assert "kept with each article: 'user_id'." in reading.notices
    assert reading.times() == NOTHING
    assert table({"title": TITLES, name: cells}, columns={name: "extra"}).each(field) != cells


@pytest.mark.parametrize(
    "columns",
    [
        {"x": WRITTEN},
        {"ctime": EPOCHS},
        {"日期": [each[:10] for each in WRITTEN], "完整日期": WRITTEN},
        {"更新时间": WRITTEN[::-1], "上传时间": WRITTEN},
        {"采集时间": WRITTEN[::-1], "showTime": WRITTEN},
        {"time": ["03:25", "11:02"], "senddate": EPOCHS},
        {"time": ["1.61067E+12", "1.61076E+12"], "date": ["", ""], "刊出": WRITTEN},
        {"create_time": [each + 8 * 3600 for each in EPOCHS], "create_date_time": TIMES},
    ],
)
def test_the_time_is_found(table, columns):
    reading = table({"content": BODIES} | columns)
    assert reading.times() == TIMES
    assert repr([*columns][-1]) in reading.notices


@pytest.mark.parametrize(
    "columns",
    [
        {"爬取时间": WRITTEN, "注册日期": WRITTEN, "last_modify_ts": EPOCHS},
        {"源微博正文": BODIES, "源微博发布时间": WRITTEN, "源用户昵称": NAMES},
        {"用户简介": BODIES, "认证信息": BODIES, "备注": BODIES, "内容类型": ["图文", "视频"]},
        {"头像url": LINKS, "user_link": LINKS, "x": [f"{each}.jpg" for each in LINKS]},
        {
            "用户所在地": ["云溪", "临江"],
            "@用户": NAMES,
            "user": [17, 18],
            "评论": ["评论", "12"],
        },
    ],
)
def test_what_is_not_the_articles_own_is_not_guessed(table, columns):
    reading = table({"title": TITLES} | columns)
    assert "Guessed" not in reading.notices
    assert "in no period: 2 of 2" in reading.notices
    assert "only the title is searched: 2 of 2" in reading.notices


def test_a_guessed_time_that_cannot_be_read_does_not_cost_its_row(table):
    reading = table({"text": BODIES * 3, "刊出": [*WRITTEN * 2, WRITTEN[0], "待定"]})
    assert (reading.times()[4:], reading.rejections) == ([TIMES[0], None], [])
    assert "'待定' is not a time" in reading.notices


def test_headlines_are_found_beside_a_body_and_nicknames_are_not(table):
    headlines = [f"云溪市有关部门通报{each}" for each in TITLES]
    assert table({"正文": BODIES, "甲": headlines}).each("title") == headlines
    assert table({"正文": BODIES, "甲": ["爱吃鱼的小舟同学", "江边吹来的一阵风"]}).each(
        "title"
    ) == ["", ""]


def test_a_whole_text_wins_over_a_named_summary(table):
    whole = [each * 5 for each in BODIES]
    assert table({"摘要": BODIES, "detail": whole}).each("content") == whole


def test_a_comment_beside_its_repeated_post_is_the_article(table):
    post = {"微博正文": [METRO] * 2, "发布时间": ["2021-01-01"] * 2, "博主": ["云溪发布"] * 2}
    reading = table(post | {"评论内容": ["支持", "几点来水"], "评论时间": WRITTEN, "评论者": NAMES})
    assert reading.each("content") == ["支持", "几点来水"]
    assert (reading.times(), reading.each("author")) == (TIMES, NAMES)


def test_columns_of_tone_and_engagement_are_kept_and_not_called_unused(table):
    reading = table({"正文": BODIES, "时间": WRITTEN, "情感": ["正面", "负面"], "点赞数": [3, 4]})
    assert (reading.each("extra")[0], reading.notices) == ({"情感": "正面", "点赞数": "3"}, "")


@pytest.mark.parametrize(
    ("sources", "is_source"),
    [
        (["iPhone客户端", "微博网页版"], False),
        (["荣耀X50", "云溪超话"], False),
        (["来自云溪", "来自临江"], False),
        (["云溪日报客户端", "临江新闻客户端"], True),
        (["微博", "微信"], True),
    ],
)
def test_a_device_is_no_source(table, sources, is_source):
    columns = {"text": BODIES, "来源": sources}
    assert table(columns).each("source") == (sources if is_source else NOTHING)
    assert table(columns, columns={"来源": "source"}).each("source") == sources


@pytest.mark.parametrize(
    ("columns", "links"),
    [
        ({"video_url": ["无", "https://example.com/show/1"]}, NOTHING),
        ({"video_url": [f"{each}.mp4" for each in LINKS], "share": LINKS}, LINKS),
        ({"链接": [LINKS[0], "暂无"]}, [LINKS[0], None]),
    ],
)
def test_only_the_posts_own_address_is_its_link(table, columns, links):
    assert table({"text": BODIES} | columns).each("url") == links


@pytest.mark.parametrize(
    "columns",
    [
        {"ID": ["river88", "wind_01"], "视频ID": ["k1", "k2"], "视频描述": BODIES},
        {"ID": ["river88", "wind_01"], "note_id": ["k1", "k2"], "url": LINKS, "text": BODIES},
        {"ID": ["1700000001"] * 2, "post_id": ["k1", "k2"], "text": BODIES},
    ],
)
def test_an_accounts_id_is_not_the_posts(table, columns):
    assert table(columns).each("id") == ["k1", "k2"]


def test_a_comments_id_stays_beside_its_posts_link(table):
    ids = ["4750000000000011", "4750000000000012"]
    assert (
        table({"id": ids, "微博id": ["k1", "k2"], "url": LINKS, "text": BODIES}).each("id") == ids
    )


def test_a_column_of_crawl_times_completes_relative_ones(table):
    reading = table({"text": BODIES, "时间": ["刚刚", "5分钟前"], "采集时间": WRITTEN})
    assert reading.times() == [TIMES[0], "2021-01-16T09:00:00+08:00"]


def test_a_search_pages_marks_are_taken_out_of_titles(table):
    titles = ['云溪<em class="k">停水</em>通知', "<正>a<b <script>x</script>"]
    assert table({"title": titles}).each("title") == ["云溪停水通知", titles[1]]
    assert table({"title": titles}, keep_html=True).each("title") == titles


def test_accounts_are_not_articles_unless_the_user_says_so(tmp_path):
    accounts = [["昵称", "简介", "粉丝数", "性别"], ["示例账号", METRO, 12, "女"]]
    posts = [["desc", "性别", "粉丝数", "时间"], [WATER, "女", 12, WRITTEN[0]]]
    path = workbook(tmp_path / "a.xlsx", 帖子=posts, 账号=accounts, 说明=[["口径"], [MILK]])
    reading = read(path)
    assert (reading.each("content"), reading.rejections) == ([WATER], [])
    assert "sheet 账号: The sheet is left out. It lists accounts" in reading.notices
    assert "sheet 说明: The sheet is left out" in reading.notices
    assert read(path, columns={"简介": "content"}).each("content") == [WATER, METRO]
    alone = json.dumps([dict(zip(*accounts, strict=True))])
    assert "lists accounts" in read(tmp_path / "a.json", alone).rejections[0].cause


def test_each_sheet_is_mapped_or_skipped(tmp_path):
    rows = [["甲", "乙"], ["停水", "停电"]]
    path = workbook(tmp_path / "a.xlsx", 一=rows, 二=rows, 三=[["正文"], [WATER]])
    reading = read(path, columns={"甲": "title", "二!乙": "title", "二!甲": "extra"})
    assert reading.each("title") == ["停水", "停电", ""]
    reading = read(path, columns={"一!甲": "title"}, skipped_sheets=("三", "四"))
    assert reading.each("title") == ["停水"]
    assert "'四', which is not a sheet" in reading.notices


@pytest.mark.parametrize("name", ["item href", "链接"])
@pytest.mark.parametrize("path", ["c/user/{}/?from=list", "u/{}", "people/{}", "space-uid-{}.html"])
def test_a_writers_profile_is_not_the_link(table, name, path):
    profiles = [f"https://example.com/{path.format(number)}" for number in (31, 47)]
    assert table({"正文": BODIES, name: profiles}).each("url") == NOTHING
    assert table({"正文": BODIES, name: profiles, "page href": LINKS}).each("url") == LINKS


def test_a_post_under_its_writers_profile_is_the_link(table):
    links = [f"https://example.com/u/31/{post}" for post in ("k1", "k2")]
    assert table({"正文": BODIES, "item href": links}).each("url") == links


REPLIES = ["我们小区也是这样已经等了一整天", "建议直接打热线问问什么时候能好"]


@pytest.mark.parametrize("name", ["详细内容", "帖子内容", "thread_body"])
def test_a_forums_headline_is_the_title_beside_its_threads_text(table, name):
    reading = table({"内容": TITLES, name: [WATER, ""], "回复1": REPLIES})
    assert (reading.each("title"), reading.each("content")) == (TITLES, [WATER, ""])


def test_a_reply_is_neither_the_title_nor_the_body(table):
    reading = table({"内容": TITLES, "评论1内容": REPLIES})
    assert (reading.each("title"), reading.each("content")) == (["", ""], TITLES)


def test_a_telegram_message_is_joined_and_takes_its_unix_time(table):
    pieces = [
        "Yunxi ",
        {"type": "bold", "text": "water"},
        " 今晚",
        {"type": "link", "text": "恢复"},
    ]
    local = ["2021-01-15T01:36:13", "2021-01-16T02:05:00"]
    reading = table({"date": local, "date_unixtime": [*map(str, EPOCHS)], "text": [pieces, MILK]})
    assert (reading.each("content"), reading.times()) == (["Yunxi water 今晚恢复", MILK], TIMES)


def test_an_emoticon_in_a_title_becomes_its_name(table):
    titles = ['来水了<img alt="[鼓掌]" src="z.png" />', "<img src=x>是什么"]
    assert table({"标题": titles}).each("title") == ["来水了[鼓掌]", titles[1]]

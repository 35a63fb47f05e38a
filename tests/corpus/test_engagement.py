import pytest

from corpus.engagement import count_of, engagement_of


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("0", 0),
        ("12.0", 12),
        ("1,234", 1_234),
        ("１，２３４", 1_234),
        ("1.2万", 12_000),
        ("1.13 萬", 11_300),
        ("100万+", 1_000_000),
        ("10+", 10),
        ("3.5W", 35_000),
        ("1.2k", 1_200),
        ("1千万", 10_000_000),
        ("2.3亿", 230_000_000),
        ("1.2E+05", 120_000),
        ("转发", 0),
        ("转发 12", 12),
        ("赞[7]", 7),
        ("3.4万次播放", 34_000),
    ],
)
def test_a_count_is_read_as_crawlers_write_it(cell, count):
    assert count_of(cell) == count


@pytest.mark.parametrize(
    "cell",
    ["", "-", "-1", "无", "nan", "1.5", "1,23", "2024-03-15", "说得好666", "4.75E+15", "9" * 5000],
)
def test_what_is_no_count_is_unknown(cell):
    assert count_of(cell) is None


@pytest.mark.parametrize(
    "columns",
    [
        "转发数 评论数 点赞数 阅读量",
        "轉發 評論 讚 播放量",
        "reposts_count comments_count attitudes_count reads_count",
        "shared_count comment_count liked_count video_play_count",
        "retweet_num comment_num up_num read_num",
        "forward Comments like viewCount",
        "stat.share stat.reply stat.like stat.view",
        "statistics.share_count statistics.comment_count statistics.digg_count stats.playCount",
    ],
)
def test_columns_are_known_by_the_names_that_crawlers_give_them(columns):
    extra = dict(zip(columns.split(), ["1", "20", "300", "4000"], strict=True))
    expected = {"reposts": 1, "comments": 20, "likes": 300, "views": 4000, "engagement": 321}
    assert engagement_of(extra) == expected


def test_counts_of_the_account_or_of_the_reposted_post_are_not_the_articles():
    others = [
        "retweeted_status.reposts_count",
        "源微博转发数",
        "user.like_count",
        "粉丝数",
        "liked",
    ]
    assert engagement_of(dict.fromkeys(others, "1")) == {"engagement": 0}


def test_of_two_columns_the_better_one_that_holds_a_number_counts():
    extra = {"分享数": "5", "转发数": "2", "comments_count": "无", "comments": "3"}
    assert engagement_of(extra) == {"reposts": 2, "comments": 3, "engagement": 5}

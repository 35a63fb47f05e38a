"""Headlines and posts, where one word can be the news."""

import random

import pytest

from benchmarks.headlines import HEADLINE, OTHER_NEWS, RESPELT, SAME_NEWS
from corpus.reprints import is_reprint
from corpus.reprints.sketch import sketch_of
from tests.reprinting import DAY, article, count_stories, news, post, prose, stories_of

POST = "云溪市桂花新村下周一起停止供气三天，请住户提前备好电磁炉，关紧家里的阀门"
LONG_POST = (
    "【夜班公交来了】云溪公交集团本周开通3条夜间线路，串起火车站、大学城和滨江夜市，末班车延到凌晨一点。"
    "票价和白天一样，刷卡还能打折。司机师傅说，车上装了报警按钮，下夜班的市民可以放心乘坐。"
    "首月客流如果理想，线路还会继续加密。"
)

APPENDAGES = [
    "L小舟的微博视频", "L云溪身边事TV的秒拍视频", "\u200b展开全文c", "收起全文d", "...全文",
    "O网页链接", " via @小舟_88", "via云溪同城", "（转）", "（分享自 @云溪新闻）", "评论配图",
    " 2云溪·滨江公园", " 2北岭", " 我在:https://t.example/a1", " 📍青禾县", "[祈祷][doge]",
    "[em]e100[/em]", "支持", "转了", "，说得好",
]  # fmt: skip
OBJECTIONS = [
    "假的", "已辟谣", "不实", "这是谣言，别传了", "燃气公司说没有这回事", "不是城南，是城北",
    "时间写错了", "没有停止供气啊", "去年的旧闻", "假消息！", "停止传谣", "已被证伪",
    "这是前年的事", "与实际情况不符",
]  # fmt: skip


def headline(title, **fields):
    return news("", title, **fields)


def stories_either_way(one, other):
    """Whichever came first, and when they came at once."""
    orders = [(0, 1), (1, 0), (0, 0)]
    counts = {count_stories(one | {"minute": a}, other | {"minute": b}) for a, b in orders}
    return counts | {count_stories(other | {"minute": 0}, one | {"minute": 0})}


@pytest.mark.parametrize("shape", [headline, post])
@pytest.mark.parametrize("kind", OTHER_NEWS)
def test_one_word_makes_other_news(kind, shape):
    for form, *words in OTHER_NEWS[kind]:
        one, other = (shape(form.format(word)) for word in words)
        assert stories_either_way(one, other) == {2}, other


@pytest.mark.parametrize("kind", OTHER_NEWS)
@pytest.mark.parametrize(
    "body",
    ["详情请留意后续公告，或者拨打热线咨询", prose("a common notice", 90)],
    ids=["a line", "a notice"],
)
def test_a_common_body_does_not_join_headlines_that_differ(kind, body):
    for form, *words in OTHER_NEWS[kind]:
        one, other = (news(body, form.format(word)) for word in words)
        assert count_stories(one, other) == 2, other


@pytest.mark.parametrize("shape", [headline, post])
@pytest.mark.parametrize("kind", SAME_NEWS)
def test_decoration_makes_no_difference(kind, shape):
    decorated = [shape(form.format(HEADLINE)) for form in SAME_NEWS[kind]]
    assert count_stories(*decorated, shape(HEADLINE)) == 1


@pytest.mark.parametrize("shape", [headline, post])
@pytest.mark.parametrize(("one", "other"), RESPELT)
def test_spelling_makes_no_difference(one, other, shape):
    assert stories_either_way(shape(one), shape(other)) == {1}


def test_a_headline_joins_its_article_and_that_article_s_reprints():
    whole, retitled = (
        news(HEADLINE[:6] + prose("bridge"), HEADLINE),
        news(HEADLINE[:6] + prose("bridge"), "北岭环湖快速路这下全通了"),
    )
    assert stories_either_way(headline(HEADLINE), whole) == {1}
    assert count_stories(headline(f"刚刚，{HEADLINE}"), whole, retitled, headline(HEADLINE)) == 1


def test_a_headline_does_not_join_two_articles_that_share_only_it():
    one, other = (news(prose(seed), HEADLINE) for seed in "ab")
    assert count_stories(headline(HEADLINE), one, other) == 2


def test_a_warning_issued_again_next_week_is_news_again():
    warning = "云溪市应急局启动山洪橙色预警响应"
    assert count_stories(headline(warning), headline(warning, minute=DAY)) == 1
    assert count_stories(headline(warning), headline(warning, minute=7 * DAY)) == 2


def test_a_flood_of_one_form_keeps_each_firm_with_its_own_copy():
    titles = [f"{prose(n, 4)}关于召开年度股东大会的通知" for n in range(200)]
    copies = [headline(f"{title}_云溪网") for title in titles]
    assert count_stories(*map(headline, titles), *copies) == len(titles)


@pytest.mark.parametrize("text", [POST, LONG_POST], ids=["short", "long"])
def test_what_a_platform_appends_does_not_count(text):
    assert count_stories(*(post(text + appendage) for appendage in APPENDAGES)) == 1


@pytest.mark.parametrize(
    "copy",
    [
        LONG_POST[:60] + "展开全文c",
        LONG_POST[8:52],
        "司机师傅说，车上装了报警按钮，下夜班的市民可以放心乘坐。首月客流如果理想，线路还会继续加密。",
        LONG_POST.replace("夜班公交来了", "加班的人有福了").replace("刷卡还能", "刷卡可以再"),
        LONG_POST.replace("司机师傅", "驾驶员").replace("3条", "三条").replace("理想", "不错"),
        f"早该这样了！{LONG_POST}明天就去试试。",
    ],
    ids=["cut off", "opening", "ending", "retitled", "reworded", "remarks"],
)
def test_a_trimmed_or_edited_post_joins_its_original(copy):
    assert count_stories(post(LONG_POST), post(copy)) == 1


@pytest.mark.parametrize("more", ["这回可真够呛", "大家都记一下吧明天见"])
def test_a_remark_needs_no_punctuation(more):
    assert stories_either_way(post(HEADLINE), post(HEADLINE + more)) == {1}


@pytest.mark.parametrize("more", ["推迟", "的说法不成立", "，3人受伤", "又改为明年就取消"])
def test_a_few_more_words_can_be_the_news(more):
    assert count_stories(post(HEADLINE), post(HEADLINE + more)) == 2


@pytest.mark.parametrize(
    ("form", "words"), [("【{}】", ("北京", "上海")), ("，抽检{}", ("合格", "不合格"))]
)
def test_a_post_without_the_telling_word_does_not_join_those_that_have_it(form, words):
    added = [form.format(word) for word in words]
    rivals = [each + POST if each[0] == "【" else POST + each for each in added]
    stories = stories_of(article(str(n), text, n) for n, text in enumerate([POST, *rivals]))
    assert not any({"1", "2"} <= set(story) for story in stories)


def test_a_brief_that_quotes_another_under_its_own_title_is_other_news():
    morning = "青禾蒜价早市每斤报3元2角，比上一个交易日低1角"
    evening = f"临江菜价全线走低，收市时叶菜普遍便宜两成。{morning}"
    assert count_stories(news(morning, "青禾蒜价开市微跌"), news(evening, "临江菜价全线走低")) == 2


def test_a_long_post_joins_the_opening_that_a_platform_shows():
    whole = prose("long post", 280)
    assert stories_either_way(post(whole), post(whole[:120] + "展开全文c")) == {1}


@pytest.mark.parametrize(
    ("word", "other"),
    [("云溪", "北岭"), ("3条", "5条"), ("开通", "停运"), ("可以", "不可以"), ("一点", "两点")],
)
def test_a_long_post_with_another_fact_is_other_news(word, other):
    assert stories_either_way(post(LONG_POST), post(LONG_POST.replace(word, other))) == {2}


@pytest.mark.parametrize("form", ["【#{}市发布暴雨橙色预警#】", "#{}市发布暴雨橙色预警#"])
def test_news_in_a_hashtag_counts(form):
    advice = "请大家减少外出，远离河道和低洼地带，遇到积水路段不要强行通过，注意收听最新消息"
    assert count_stories(*(post(form.format(city) + advice) for city in ("云溪", "北岭"))) == 2


def test_bands_find_every_trimmed_and_edited_post_that_the_rule_accepts():
    chance, missed, accepted = random.Random(1), 0, 0
    for n in range(200):
        clauses = [prose((n, k).__repr__(), chance.randint(9, 16)) for k in range(7)]
        start = chance.randrange(4)
        kept = [each if k % 2 else each[:5] + "也" + each[5:] for k, each in enumerate(clauses)]
        one, other = (
            sketch_of(article(str(minute), "，".join(each), minute))
            for minute, each in enumerate((clauses, kept[start : start + 4]))
        )
        accepted += is_reprint(one, other)
        missed += set(one.bands).isdisjoint(other.bands)
    assert accepted >= 180
    assert missed <= 2


@pytest.mark.parametrize(
    "form", ["{0}//@云溪小喇叭:{1}", "转//@小舟:{0}//@云溪小喇叭:{1}", "{0}！{1}", "{1}。{0}"]
)
@pytest.mark.parametrize("rumour", [POST, POST + prose("more", 90)], ids=["short", "long"])
def test_a_repost_that_objects_is_a_story_of_its_own(form, rumour):
    for objection in OBJECTIONS:
        assert stories_either_way(post(rumour), post(form.format(objection, rumour))) == {2}, (
            objection
        )


@pytest.mark.parametrize(
    "comment",
    [
        "真的假的？",
        "放假的第一天就停气",
        "不信谣不传谣",
        "不错，提醒得及时",
        "太不方便了",
        "是不是停止供气",
    ],
)
def test_a_repost_that_only_remarks_joins_the_original(comment):
    assert count_stories(post(POST), post(f"{comment}//@云溪小喇叭:{POST}")) == 1


@pytest.mark.parametrize("mark", ["[假的]", "[不实消息]", "#别信#", "#已辟谣#"])
def test_a_denial_is_no_emoticon_or_channel(mark):
    assert stories_either_way(post(POST), post(mark + POST)) == {2}


def test_reposts_of_one_chain_are_one_story_wherever_it_was_cut_off():
    chain = "//@舟:楼下的面馆明天也得歇业//@禾:我家还剩半罐煤气可以借//@青:电磁炉昨天就被抢光"
    cut = [f"知道了{chain}//@松浦:物业说会挨家挨户送热水", f"啊这{chain}//@松浦:物业"]
    assert count_stories(*map(post, cut)) == 1


def test_a_repost_that_says_what_happened_since_is_a_story_of_its_own():
    assert count_stories(post(POST), post(f"已经恢复了//@云溪小喇叭:{POST}")) == 2


def test_reposts_of_a_denial_follow_it_through_a_flood_of_the_rumour():
    rumours = [post(f"{prose(n, 3)}//@云溪小喇叭:{POST}") for n in range(80)]
    denials = [post(f"{prose(n, 3)}//@燃气公司:已辟谣//@云溪小喇叭:{POST}") for n in range(80, 160)]
    assert count_stories(*rumours, *denials, post(POST)) == 2

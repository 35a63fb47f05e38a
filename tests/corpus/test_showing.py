"""In each case, ✂ marks where the text is cut. Without one, all of it is shown."""

import pytest

from corpus.text.showing import body_end, body_start, shown_headline

TITLE = "云溪城东今晚恢复供水"
BODY = "云溪市水务局说，城东的水管已经修好，今晚恢复供水。居民不必再储水，送水车明早撤走。"


@pytest.mark.parametrize(
    "marked",
    [
        f"{TITLE}✂|云溪|供水|水务局",
        f"{TITLE}✂|供水",
        f"{TITLE}✂(图)|水管|抢修",
        f"{TITLE}✂_社会_云溪新闻网",
        f"{TITLE}✂ - 本地 - 云溪在线",
        f"{TITLE}✂-云溪日报",
        f"独家｜{TITLE}",
        f"{TITLE}｜旧码头改建成图书馆",
        f"{TITLE} - 破坏者落网",
        f"{TITLE}——水务局连夜通报",
        "新开通的航线：云溪 - 青禾",
        "市长出席云溪-青禾论坛",
        "全年预计亏损7亿-9亿",
        "云溪|供水",
    ],
)
def test_a_headline_loses_only_its_sites_tail(marked):
    assert shown_headline(marked.replace("✂", "")) == marked.partition("✂")[0]


@pytest.mark.parametrize(
    "marked",
    [
        f"原标题：{TITLE}\n作者：林岚 题图来自：远山图库\n✂{BODY}",
        f"{TITLE}\n▲抢修现场。\n文｜林岚\n✂{BODY}",
        f"云溪网3月1日电（记者 林岚）✂{BODY}",
        f"【云溪晚报记者林岚】✂{BODY}",
        f"本报讯记者林岚✂3月1日，{BODY}",
        f"记者从水务局获悉，{BODY}",
        f"据云溪网3月1日消息，{BODY}",
        f"青禾通讯公告称，{BODY}",
        f"云溪市3月1日电力供应正常。{BODY}",
        "作者：林岚",
    ],
)
def test_a_body_starts_after_its_credits(marked):
    assert body_start(TITLE, marked.replace("✂", "")) == max(marked.find("✂"), 0)


HEADLINES = "旧码头改建成图书馆\n高山茶园迎来采摘季\n合唱团在南岸剧场首演"


@pytest.mark.parametrize(
    "marked",
    [
        f"{BODY}✂\n相关阅读：\n旧码头改建成图书馆",
        f"{BODY}✂\n【推荐阅读】\n{HEADLINES}\n责任编辑：林岚",
        f"{BODY}✂\n{HEADLINES}",
        f"{BODY}✂\n编辑：林岚\n免责声明：内容仅供参考。",
        f"{BODY}\n相关新闻\n城西停水\n城西明天也要停水半天。",
        f"{BODY}以下小区先通水：\n{HEADLINES}",
        f"{BODY}\n1、先放掉管里的黄水\n2、再打开家里的热水器\n3、有问题就拨打热线",
        f"今日要闻如下。\n{HEADLINES}",
        f"{BODY}相关报道称，水价不变。",
    ],
)
def test_a_body_ends_before_its_footer(marked):
    content = marked.replace("✂", "")
    assert content[: body_end(TITLE, content)] == marked.partition("✂")[0]


def test_all_of_a_post_is_its_own():
    post = f"停水了\n{BODY}\n{HEADLINES}"
    assert (body_start("", post), body_end("", post)) == (0, len(post))

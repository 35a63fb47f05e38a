"""The origin that a text credits."""

import pytest

from corpus.outlets.credits import credited_origin

BODY = "城东一条主水管爆裂，抢修仍在进行。" * 30


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (f"云溪网4月17日电 {BODY}", "云溪网"),
        (f"云溪社临浦１１月２４日电（记者周岚）{BODY}", "云溪社"),
        (f"（原标题：停水）\n云溪晚报讯（记者周岚）{BODY}", "云溪晚报"),
        (f"云溪新闻网讯{BODY}", "云溪新闻网"),
        (f"2025-03-01 来源：云溪日报 作者：周岚\n{BODY}", "云溪日报"),
        (f"{BODY}（来源：云溪日报）", "云溪日报"),
        (f"{BODY}\n文章来源：云溪日报", "云溪日报"),
        (f"来源：临浦网\n云溪网4月17日电 {BODY}", "云溪网"),
        (f"图片来源：云溪图库\n{BODY}", None),
        (f"资料图。来源：云溪图库\n{BODY}", None),
        (f"本报讯（记者周岚）{BODY}", None),
        (f"据云溪社4月17日电，{BODY}", None),
        (f"{BODY}\n凡注明“来源：云溪网”的稿件不得转载。", None),
        (f"{BODY}\n来源：网络", None),
        (f"{BODY}\n来源：云溪日报\n{BODY}", None),
        (f"云溪电网4月17日电力负荷创下新高。{BODY}", None),
        (f"市民上网3月1日电费可减免。{BODY}", None),
        ("", None),
    ],
    ids=lambda each: (each or "").replace(BODY, "…"),
)
def test_a_credit_is_told_from_what_looks_like_one(text, origin):
    assert credited_origin(text) == origin

"""An invented affair: a dairy's tainted milk powder, from the first complaint to the verdict."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from corpus.article import Article

START = datetime(2025, 3, 3, 9, tzinfo=ZoneInfo("Asia/Shanghai"))

# Each turn's day, and its reports as title and body.
TURNS = {
    "opening": (0, [
        ("青禾乳业奶粉被曝致多名婴儿腹泻|青禾|奶粉|婴儿",
         "作者：林岚 题图来自：远山图库\n云溪网3月3日电（记者 林岚）3月2日，云溪市多名家长举报，"
         "婴儿食用青禾乳业奶粉后腹泻住院。家长已把剩余的奶粉送检。"),
        ("多名婴儿腹泻住院 家长举报青禾乳业奶粉",
         "3月2日，云溪市十余名家长举报青禾乳业，称婴儿喝了奶粉后腹泻住院。儿科病房一度加床。"),
    ]),
    "recall": (2, [
        ("青禾乳业道歉并召回三个批次奶粉 - 云溪新闻网",
         "3月5日，青禾乳业宣布召回三个批次的婴儿奶粉，并向云溪市家长道歉。"
         "青禾乳业董事长周明远表示，公司将承担全部医疗费用。"),
        ("青禾乳业召回问题批次奶粉",
         "今天上午，青禾乳业发布公告，召回三个批次婴儿奶粉，消费者可凭罐退款。"
         "门店正在清点库存。周明远表示，公司将承担全部医疗费用。"),
        ("三个批次奶粉被召回 青禾乳业致歉",
         "青禾乳业5日宣布召回三个批次奶粉，退款热线同时开通。云溪市的超市已撤下这些婴儿奶粉。"),
        ("青禾乳业宣布召回奶粉 消费者可退款",
         "3月5日，青禾乳业召回三个批次婴儿奶粉，消费者可以退款。云溪市客服中心排起了长队。"),
    ]),
    "fine": (20, [
        ("青禾乳业被罚款八百万元 吊销生产许可证",
         "3月23日，云溪市市场监管局通报，对青禾乳业罚款八百万元，并吊销其婴儿奶粉生产许可证。"),
        ("监管部门吊销青禾乳业许可证",
         "云溪市市场监管局23日决定吊销青禾乳业的奶粉生产许可证，罚款八百万元。婴儿均已出院。"),
    ]),
    "verdict": (90, [
        ("青禾乳业奶粉案宣判 厂长获刑七年",
         "6月1日，云溪市中级人民法院一审宣判，青禾乳业婴儿奶粉车间厂长被判处有期徒刑七年。"),
        ("厂长被判有期徒刑七年 青禾乳业案一审落槌",
         "今天，青禾乳业婴儿奶粉案在云溪市一审宣判，厂长获有期徒刑七年，当庭表示服判。"),
        ("青禾乳业厂长一审获刑七年",
         "云溪市中级人民法院1日宣判，青禾乳业厂长因生产不合格婴儿奶粉被判有期徒刑七年。"),
    ]),
}  # fmt: skip
COMMENTARY = [
    (
        3,
        "青禾乳业事件给我们什么启示？",
        "信任像玻璃。云溪市的婴儿奶粉风波里，青禾乳业丢掉的正是它。",
    ),
    (3, "评论：谁来守住奶粉的底线", "婴儿的口粮容不得侥幸。青禾乳业的教训，云溪市的同行都该记取。"),
    (
        4,
        "青禾乳业背后的行业之痛",
        "奶粉生意拼的是耐心。青禾乳业在云溪市扩张太快，忘了婴儿才是根本。",
    ),
]
UNRELATED = [
    ("青禾乳业赞助城市马拉松", "两万名跑者冒雨出发，终点设在江边的体育场。"),
    ("合唱团在南岸剧场首演", "孩子们排练了半年，指挥说最难的是换气。"),
    ("旧码头改建成图书馆", "仓库的木梁保留下来，阅览室正对着江面。"),
    ("高山茶园迎来采摘季", "今年雨水充足，茶农预计收成好于往年。"),
]


def affair() -> list[Article]:
    """Its ids are the turn's name and a number. One story is from long before."""
    dated = [
        (f"{name}/{number}", timedelta(days=day, hours=number), *report)
        for name, (day, reports) in TURNS.items()
        for number, report in enumerate(reports)
    ]
    dated += [(f"view/{n}", timedelta(day), *text) for n, (day, *text) in enumerate(COMMENTARY)]
    dated.append(("before", timedelta(-200), *UNRELATED[0]))
    return [
        Article(id=id, title=title, content=content, published_at=START + after, category="affair")
        for id, after, title, content in dated
    ]

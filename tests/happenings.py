"""An invented day's news: two happenings told in several ways, among unrelated articles."""

from datetime import timedelta

from corpus.article import Article
from tests.searching import NOON, prose

_REPORTS = {
    "fire": [
        ("青禾仓库深夜起火", "青禾物流仓库深夜起火，消防队员赶到现场扑救，火势已被控制。"),
        ("青禾物流仓库起火 消防连夜扑救", "消防部门通报，起火的青禾仓库存放纸箱，扑救持续三小时。"),
        ("仓库起火原因查明 青禾物流致歉", "青禾物流表示，仓库起火源于线路老化，感谢消防扑救。"),
    ],
    "metro": [
        ("地铁五号线开通试运营", "地铁五号线今天开通试运营，首班列车从松浦车站发出。"),
        ("乘客挤满松浦车站 五号线开通首日", "地铁开通试运营首日，乘客在松浦车站排队等候列车。"),
    ],
    "choir": [("少年合唱团赴外地演出", "合唱团将演唱民歌，指挥说孩子们排练了半年。")],
    "pears": [("果农喜迎秋梨丰收", "果园产量比去年增加，收购商已经预订大半。")],
}


def happenings(start=NOON):
    """The fire has 3 stories in 5 articles. The metro opens 8 hours later, with 2 in 3."""
    articles = []
    for name, reports in _REPORTS.items():
        for number, (title, opening) in enumerate(reports):
            for copy in range({"fire": 3, "metro": 2}.get(name, 1) if number == 0 else 1):
                hours = {"fire": 0, "metro": 8}.get(name, -1) + number + copy / 4
                articles.append(
                    Article(
                        id=f"{name}-{number}-{copy}",
                        title=title,
                        content=f"云溪消息，{opening}{prose((name, number), 20)}",
                        source=("云溪日报", "临江晚报", "北岭新闻")[copy],
                        author="小林" if name == "fire" and not copy else None,
                        published_at=start + timedelta(hours=hours),
                        extra={
                            "情感": "负面" if name == "fire" and number < 2 else "中性",
                            **({"点赞数": "1.2万"} if name == "metro" else {}),
                        },
                    )
                )
    return articles

"""The reprint rule and the grouping, without an engine."""

import random

import pytest

from corpus.reprints.sketch import overlap, sketch_of
from tests import reprinting
from tests.reprinting import DAY, article, count_stories, drifting, post, prose, stories_of

TITLE = "云溪市城东片区恢复供水"
PARAGRAPHS = [
    "云溪市城东片区今天清晨恢复供水。前天夜里，临江路一段主管道爆裂，周边12个小区因此停水。",
    "市水务集团调集3支抢修队连夜作业，更换了长约40米的旧管，并对沿线阀门逐一检查。",
    "停水期间，街道在广场和学校门口设立了临时取水点，志愿者为独居老人送水上门。",
    "负责人表示，这段管道已经使用多年，地基下沉是爆裂的主要原因，年内将完成整条线路的改造。",
    "恢复初期，部分住户的自来水可能发黄，放水几分钟后即可正常使用，居民如有疑问可拨打服务热线。",
]
BODY = "\n".join(PARAGRAPHS)
FOOTER = (
    "本站刊载的文字和图片，除注明转载的以外，均归临江在线所有。任何单位或个人如需使用，请事先取得书面许可，"
    "并在显著位置注明出处。转载的稿件只为传递信息，不表示本站认同其中的看法，读者据此行事，后果自行承担。"
    "如认为某篇稿件侵犯了您的权益，请把证明材料寄给编辑部，我们核实以后会尽快更正或者撤下。"
)
FOLLOW_UP = "两名当班经理因瞒报隐患被停职调查，纪检部门已调走巡检台账。"
VERDICT = "法院今天下午当庭宣判，施工队负责人犯过失损坏设施罪，判处有期徒刑两年。"
NOTICE = "关于部分路段实行临时交通管制的通告"
POST = "云溪大桥今晚十点起封闭施工，过江的朋友请提前绕行滨江隧道，转给身边需要的人看"
ENGLISH = (
    "The Yunxi water board restored supply to the eastern districts on Tuesday morning, two days "
    "after a main burst under Linjiang Road. Crews worked through the night to replace the pipe, "
    "while volunteers carried water to residents who live alone. Officials blamed subsidence and "
    "promised to rebuild the whole line before the end of the year."
)
OTHER_ENGLISH = (
    "The Yunxi transport board opened a third metro line to the western districts on Friday "
    "evening, two years after work began under the river. Trains will run through the night at "
    "weekends, while buses that served the same streets are to be withdrawn. Officials praised "
    "the builders and promised to extend the line before the end of the decade."
)


def bulletin(day, new, total):
    return (
        f"云溪市卫生部门通报，5月{day}日全市新增流感病例{new}例，累计报告{total}例。"
        "患者均已得到妥善治疗，病情平稳。专家提醒市民勤洗手、常通风，出现发热症状时及时就医，"
        "学校和养老机构要坚持每天检查，发现聚集病例立即上报。"
    )


def inspection(firm):
    return {
        "title": f"市督察组进驻{firm}开展安全检查",
        "content": f"日前，市督察组进驻{firm}开展安全检查。{FOOTER}据悉，{firm}将全力配合。",
    }


def news(content=BODY, title=TITLE, **fields):
    return reprinting.news(content, title, **fields)


REPRINTS = {
    "verbatim, a year later": (news(), news(minute=365 * DAY)),
    "retitled": (news(), news(title="主管道爆裂两天后，抢修队连夜换管")),
    "retitled beyond recognition": (news(), news(title="速看！这件大事终于搞定啦")),
    "trimmed": (news(), news("\n".join(PARAGRAPHS[:3]))),
    "extended": (news(), news(BODY + prose("more", 120))),
    "byline and footer": (news(), news(f"临江在线讯（记者 林小舟）{BODY}{FOOTER}")),
    "other punctuation": (news(), news(BODY.replace("，", ", ").replace("12", "１２"))),
    "traditional": (
        post("云溪县图书馆将于周末举办旧书义卖，欢迎读者带书来换"),
        post("雲溪縣圖書館將於周末舉辦舊書義賣，歡迎讀者帶書來換"),
    ),
    "another ending": (post(POST + "支持"), post(POST + "转了")),
    "a counter at the end": (post(POST + "（17）"), post(POST + "（18）")),
    "decorated": (post(POST), post(f"#云溪身边事# {POST}[祈祷] @云溪交警 https://t.example/a1B2")),
    "repost chain": (post(POST), post(f"啊这//@小舟_88:绕远了//@云溪交警：{POST}")),
    "titles only": (news("", TITLE + "啦"), news("", f"【快讯】{TITLE}啦")),
    "a title and the same post": (news("", POST), post(POST)),
    "a flash that says its headline again": (
        news(BODY + prose("links", 300), TITLE + "，12个小区受益"),
        news("今天清晨，云溪市城东片区恢复供水，12个小区受益。", TITLE + "，12个小区受益"),
    ),
    "an aggregator's headline and outlet": tuple(
        news(f"{TITLE}\xa0\xa0{outlet}", f"{TITLE} - {outlet}", source=outlet)
        for outlet in ("潮声", "北岭观察")
    ),
    "cut off at a page break": (news(BODY + prose("page 2", 2000)), news(BODY + "下一页")),
    "whole, after a paywall's teaser": (
        news(PARAGRAPHS[0] + "订阅后阅读"),
        news(BODY + prose("page 2", 900), TITLE + "_云溪网"),
    ),
    "cut off before the verdict": (news(BODY + prose("trial", 400) + VERDICT), news()),
    "a toll in other numerals": (
        news(f"事故造成6人死亡，两人受伤。{BODY}"),
        news(f"事故造成6人死亡，2人受伤。{BODY}", minute=0),
    ),
    "a verdict still to come": (news(), news(BODY + "法院将择期宣判。")),
    "a denial, retitled": (
        news(f"网传{BODY}经核实，上述消息不实。", "辟谣：城东片区恢复供水"),
        news(f"网传{BODY}经核实，上述消息不实。", "城东片区恢复供水？水务集团发声"),
    ),
    "English": (
        news(ENGLISH, "Water supply restored in Yunxi"),
        news(f"By Lin Xiaozhou. {ENGLISH.upper()} Share this.", "Yunxi crews replace burst main"),
    ),
}
DIFFERENT = {
    "a long footer": (
        news(PARAGRAPHS[0] + FOOTER),
        news("地铁三号线明天开通，首班车六点发出。" + FOOTER, "地铁三号线明天开通"),
    ),
    "a long footer, no titles": (post(PARAGRAPHS[0] + FOOTER), post(POST + FOOTER)),
    "only a footer": (news(FOOTER), news(FOOTER, "地铁三号线明天开通")),
    "only a footer, one column": (
        news(FOOTER, "每日视频新闻丨城东恢复供水"),
        news(FOOTER, "每日视频新闻丨地铁明天开通"),
    ),
    "another day's figures": (
        news(bulletin(1, 14, 230), "云溪通报流感疫情"),
        news(bulletin(2, 9, 239), "云溪通报流感疫情", minute=DAY),
    ),
    "other figures, no times": (post(bulletin(1, 14, 230)), post(bulletin(2, 9, 239))),
    "a corrected figure": (
        news(title="云溪12个小区恢复供水"),
        news(BODY.replace("12", "19"), "云溪19个小区恢复供水"),
    ),
    "a follow-up that repeats the background": (
        news(),
        news(
            "\n".join(PARAGRAPHS[:4]) + FOLLOW_UP + prose("later", 60),
            "两名当班经理因瞒报隐患被停职",
        ),
    ),
    "a higher toll": (news(BODY + "事故造成2人受伤。"), news(BODY + "事故造成5人受伤。")),
    "a higher toll, appended": (
        news(f"事故造成两人死亡。{BODY}"),
        news(f"事故造成两人死亡。{BODY}截至发稿，死亡人数已升至四人。"),
    ),
    "a verdict under the same title": (news(), news(BODY + VERDICT)),
    "an arrest in the title": (
        news(),
        news(
            BODY + "警方傍晚通报，擅自开挖路面的包工头已在邻县落网，案件仍在侦办。",
            TITLE + " 包工头被捕",
        ),
    ),
    "a denial that quotes it all": (news(), news(f"网上流传：{BODY}", f"辟谣：{TITLE}")),
    "a denial under a plain title": (
        news(BODY + prose("rumour", 900)),
        news(f"{BODY}{prose('rumour', 900)}经核实，上述内容不实。", f"关于{TITLE}的说明"),
    ),
    "a long repost that denies": (
        post(prose("rumour", 500)),
        post("假的！" + prose("rumour", 500)),
    ),
    "one notice, two verdicts": (news(BODY + "水质检测合格。"), news(BODY + "水质检测不合格。")),
    "one notice, two towns": (
        news(title="恢复供水通告"),
        news(BODY.replace("云溪", "北岭"), "恢复供水通告"),
    ),
    "one form, two officials": (
        news(f"经查，云溪市水务局原局长林小舟{FOOTER}", "云溪市水务局原局长林小舟被查"),
        news(
            f"经查，北岭港务集团原党委副书记高远帆{FOOTER}",
            "北岭港务集团原党委副书记高远帆接受审查",
        ),
    ),
    "another town's flash under a stock headline": (
        news(f"上海市{NOTICE}。", NOTICE),
        news(
            "云溪市关于部分路段实行临时交通管制的通告。" + BODY,
            "关于部分路段实行临时交通管制的通告",
        ),
    ),
    "a reaction added under a new headline": (
        news(source="云溪日报"),
        news(
            "业主委员会批评赔偿方案敷衍，扬言集体拒缴物业费，律师建议先保存票据再协商。" + BODY,
            "业委会批评赔偿方案敷衍，扬言拒缴物业费",
            source="云溪日报",
            minute=180,
        ),
    ),
    "a digest that opens with it": (news(), news(BODY + prose("briefs", 2000), "今日要闻汇总一览")),
    "one form, two firms": (inspection("青禾化工"), inspection("远帆船厂")),
    "one word of a short post": (post(POST), post(POST.replace("请提前绕行", "不必再绕行"))),
    "one figure of a title": (
        news("", "云溪今日新增流感病例3例"),
        news("", "云溪今日新增流感病例5例"),
    ),
    "only hashtags": (
        post("#云溪大桥今晚封闭施工请绕行滨江隧道# 堵死了"),
        post("#云溪大桥今晚封闭施工请绕行滨江隧道# 早该修"),
    ),
    "nearly empty": (post("转发微博"), post("转发微博")),
    "a column's name": (news("", "云溪早间快讯"), news("", "云溪早间快讯", minute=DAY + 1)),
    "English": (post(ENGLISH), post(OTHER_ENGLISH)),
}


@pytest.mark.parametrize("kind", REPRINTS)
def test_a_reprint_joins_its_original(kind):
    assert count_stories(*REPRINTS[kind]) == 1


@pytest.mark.parametrize("kind", DIFFERENT)
def test_look_alikes_stay_apart(kind):
    assert count_stories(*DIFFERENT[kind]) == 2


def test_marks_emoji_and_bare_titles_are_five_stories():
    titles = [news("", title) for title in (TITLE, "地铁三号线明天开通", "图书馆周末义卖旧书")]
    assert count_stories(post("！！！！"), post("😀😀😀"), *titles) == 5


@pytest.mark.parametrize("count", [2, 3, 10])
@pytest.mark.parametrize("minute", [-60, 60])
def test_a_digest_does_not_swallow_its_briefs(count, minute):
    briefs = [news(prose(n), prose(n)[:12]) for n in range(count)]
    digest = news("".join(brief["content"] for brief in briefs), "今日要闻汇总", minute=minute)
    assert count_stories(digest, *briefs) == count + 1


def test_a_story_does_not_grow_in_a_chain():
    chain = drifting("d", 10)
    assert all(len(stories_of(chain[n : n + 2])) == 1 for n in range(9))
    assert stories_of(chain) == [[f"d{n}" for n in range(start, start + 5)] for start in (0, 5)]
    assert stories_of(random.Random(1).sample(chain, 10)) == stories_of(chain)


def test_overlap_is_the_jaccard_index_of_five_letter_runs():
    one, other = prose("a", 104), prose("a", 54) + prose("b", 50)
    assert overlap(sketch_of(article("a", one)), sketch_of(article("b", other))) == 50 / 150

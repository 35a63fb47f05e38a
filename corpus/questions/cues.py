"""The phrases by which a question asks for a view, an order, a tone, a risk or a kind of outlet."""

import re
from collections.abc import Iterator

from corpus.mentions import Risk
from corpus.questions.sentence import Parameters, Part, Sentence, View

_WHO = "(?:是?(?:谁|哪一?[家个些里]?(?:媒体|网站|账号|平台)?)是?)"
_TOLD = (
    "(?:报道|报|发布|发出|发表|发|曝光|曝出|爆料|爆出|披露|传出|提出|提到|说|出现)(?:出来|来|出)?"
)
_FIRST = "(?:最先|最早|最初|首先|率先|第一个|第一时间)"
_NEWS = "(?:新闻报道|新闻|消息|报道|舆情|舆论|信息|评价|评论|声音|影响|事件|内容|宣传)"
_SPEAKERS = "(?:官方|各方|当事人|公司|企业|有关部门|相关部门|当地|方面|哪[些个]部门|都有谁|谁)"
_HOW = "(?:是?(?:怎么|如何|怎样))"

_VIEWS: dict[View, str] = {
    "origin": f"""
        {_WHO}(?:{_FIRST}|先)(?:{_TOLD})?
        | {_FIRST}的?(?:是|由|是由|在|是在|从|是从)?{_WHO}(?:{_TOLD})?
        | {_FIRST}的?(?:一篇|一条)?(?:{_TOLD}|{_NEWS}|来源) | 最早 | 第一[篇条](?:{_NEWS}|文章)
        | {_WHO}首发 | 首发(?:媒体|来源|是谁|是哪家|的是谁|于哪里|在哪里?|者)
        | {_WHO}(?:曝光|爆料|爆出)
        | (?:消息|信息|传播)?(?:源头|出处|溯源) | 是?从哪[里儿]?(?:传出来|传出|传开|传来|来的)""",
    "review": f"""
        (?:事件|事情|整个|完整|详细|发展)*(?:经过|来龙去脉|始末|前因后果|时间线|时间轴|脉络|全过程)
        | (?:事件|事情|整个|完整|发展|发酵|演变)+(?:过程|历程) | 复盘 | 回顾 | 梳理 | 大事记
        | 是?(?:怎么|咋)一?回事 | {_HOW}一?步?步?(?:发展|发酵|演变|发生)(?:起来)?
        | 后来(?:怎么样|怎样|如何)""",
    "statements": f"""
        {_SPEAKERS}?{_HOW}?(?:正面|公开|正式)?(?:回应|表态|答复)
        | {_SPEAKERS}(?:都|是)?(?:怎么说|怎么看|的?说法|的?态度|的?声明|{_HOW}(?:解释|回复))
        | (?:什么|啥|何)(?:说法|态度)
        | (?<!网友)(?<!网民)(?<!媒体)(?<!外媒)(?<!大家)(?<!网上)
          (?:是?怎么说|说了些?什么|{_HOW}解释)""",
    "topics": "(?:热门|热点|主要)(?:话题|事件|新闻) | 热点 | 话题 | 大事",
}

_FILTERS: dict[tuple[str, str], str] = {
    ("sort", "newest"): f"最新的?(?:进展|动态|情况|{_NEWS})? | 后续(?:进展)?",
    ("sort", "copies"): "被?(?:转载|转发|传播|报道)量?得?最[多广高] | 最热门? | 最火 | 最受关注",
    ("sort", "engagement"): "(?:互动|点赞|评论|讨论)量?最[多高]",
    ("tone", "neutral positive"): f"(?:非|不是|不要|不看|除了|排除)负面的?{_NEWS}?(?:以外|之外)?",
    ("tone", "negative"): f"""
        (?:负面|负向|消极|不利|不好|敏感)的?{_NEWS} | 负面 | 坏消息 | 利空 | 丑闻
        | 黑料 | 差评 | 吐槽 | 出了?事 | 批评 | [被挨]?骂 | 舆情风险 | 舆论风险 | 风险点
        | (?:什么|哪些|啥|有没有)(?:风险|问题|麻烦)""",
    ("tone", "positive"): f"(?:正面|正向|积极)的?{_NEWS} | 正面 | 好消息 | 利好 | 好评 | 表扬 | 夸",
    ("tone", "neutral"): f"(?:中性|中立)的?{_NEWS}",
    ("tier", "central"): "央媒 | 中央级?媒体",
    ("tier", "provincial"): "省级媒体 | 省媒",
    ("tier", "local"): "(?:市县|本地|地方)媒体",
    ("tier", "overseas"): "外媒 | (?:境外|海外|国外|外国)媒体",
    ("tier", "trade"): "行业媒体",
    ("tier", "social"): "自媒体[上里] | 社交(?:媒体|平台)[上里]",
    ("platform", "weibo"): "微博[上里]面?",
    ("platform", "wechat"): "(?:微信|(?:微信)?公众号)[上里]面?",
    ("platform", "video"): "短?视频平台[上里]",
    ("platform", "forum"): "论坛里",
    ("platform", "print"): "(?:报纸|报刊)[上里] | 纸媒",
}

# A kind of trouble in general. One trouble, such as 裁员 or 召回, is better found as a keyword.
_TROUBLE = f"(?:方面|上|类|相关)?的?(?:问题|风险|隐患|麻烦|负面{_NEWS}?)|方面"
_RISKS: dict[Risk, tuple[str, str]] = {
    "safety": ("安全生产|安全", "(?:安全生产|安全)?事故"),
    "quality": ("产品质量|质量|品质", "(?:质量|产品|消费者|用户)?投诉"),
    "legal": ("法律|监管|合规|司法", "官司|(?:法律)?诉讼|法律纠纷|(?:监管|行政)处罚|违法违规"),
    "finance": ("财务|经营|资金|债务", "(?:财务|经营|债务)(?:危机|困难)"),
    "people": ("人事|用工", "(?:人事|高管|管理层)(?:变动|动荡|调整)"),
    "data": ("数据安全|信息安全|数据隐私|数据|隐私", "(?:数据|隐私|信息)泄[露漏]"),
    "reputation": ("声誉|口碑|形象|公关", "(?:声誉|舆论)?争议|(?:公关|声誉)危机"),
}


def take_cues(sentence: Sentence, has_subject: bool) -> Iterator[Part]:
    yield from _risks(sentence, has_subject)
    for view, phrases in _VIEWS.items():
        for span in sentence.matches(phrases):
            yield sentence.take(span, {"sort": "oldest"} if view == "origin" else {}, view)
            if view == "statements":  # Every speaker is listed, whatever an article calls them.
                for speakers in sentence.matches(_SPEAKERS):
                    sentence.take(speakers)
    for (name, value), phrases in _FILTERS.items():
        search: Parameters = {name: value if name == "sort" else value.split()}
        yield from (sentence.take(span, search) for span in sentence.matches(phrases))


def _risks(sentence: Sentence, has_subject: bool) -> Iterator[Part]:
    """Only a subject's mentions have a risk. Without one, 质量问题 is bad news that says 质量."""
    for risk, (field, by_name) in _RISKS.items():
        troubled = f"({field})(?:{_TROUBLE})"
        if has_subject:
            spans = sentence.matches(f"{troubled}|{by_name}")
            yield from (sentence.take(span, {"risk": [risk]}) for span in spans)
            continue
        for (start, end), found in sentence.phrases(re.compile(troubled).fullmatch):
            if not found[0].endswith("方面"):
                yield sentence.take((start + found.end(1), end), {"tone": ["negative"]})
    if has_subject:
        spans = sentence.matches("最严重|风险最[高大]")
        yield from (sentence.take(span, {"sort": "risk"}) for span in spans)
        spans = sentence.matches("风险|隐患")
        yield from (sentence.take(span, {"tone": ["negative"]}) for span in spans)

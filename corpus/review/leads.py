"""What one story says has happened: its headline, its first sentences, and whether it is news."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice, pairwise
from typing import NamedTuple

from corpus.text.folding import fold
from corpus.text.showing import body_end, body_start, is_credit, past_dateline, shown_headline
from corpus.text.words import Segmenter

STRESSED = 3
"""How often a word of the headline is counted."""

_READ_CHARS = 700
_SENTENCES_READ = 6
_HEADLINE_CHARS = 100
_OPENING_CHARS = 150
_SENTENCE_CHARS = range(12, 181)
_COMFORTABLE_CHARS = 90
_COMFORTABLE_HEADLINE = 30
_FRESH_DAYS = 2

_SENTENCE = re.compile(r"(?:“[^“”\n]{0,200}(?<![。!?])”|[^。!?\n])+(?:[。!?]+[”」]?)?")
_ACT = re.compile(
    "宣布|通报|公告|发布|公布|声明|回应|致歉|道歉|否认|证实|辟谣|澄清|曝光|[被网]曝|爆料|举报"
    "|决定|批准|通过|签署|达成|出台|印发|申请|成立|启动|重启|召开|举行|表彰|任命|出任|聘任|当选"
    "|调查|进驻|约谈|立案|查处|处罚|罚款|制裁|禁止|责令|整改|召回|下架|免职|撤职|辞职|问责|处分"
    "|停[产业诊牌职运售]|暂停|关闭|恢复|复[牌产工]|解除|解禁|终止|中止|和解|赔偿|索赔|退[还回款]"
    "|落网|告破|抓获|被[捕抓拘查罚]|刑拘|拘留|逮捕|批捕|公诉|起诉|受理|开庭|庭审|出庭|受审"
    "|宣判|判处|被判|获刑|改判|裁定|驳回|上诉|维持原判|核准|执行"
    "|发生|身亡|[去离逝]世|病逝|死亡|遇[难害袭]|失[踪联]|获救|[跌涨]停|[大暴][跌涨]|下滑|亏损"
)
_COMMENTARY = re.compile(
    "[?]|评论|[社时快热短锐网媒报]评|评:|观察|解读|分析|盘点|梳理|回顾|复盘|始末|起底|揭秘|背后"
    "|反思|启示|思考|警示|拷问|之[殇痛后思]|为[何啥]|如何|怎[么样]|什么|是否|[该能会要]不[该能会要]"
    "|谁|何去何从|[看读]懂|专家|专访|对话|我们|你|[早晚日]报[:|丨 ]|播报|舆情|来龙去脉|周年|十大"
    "|不应|应[该当]|不能只|呼吁"
)
_FORESEEN = re.compile("即将|将[于在]|定于|或将|有望|在即|明[日天]|[日月]将|下周|传闻|^传")
_LEANS_ON_CONTEXT = re.compile(
    '[但而且也这那其他她它我该于“"「]|对此|针对这|此[外前次]|同时|另外|随后|因此|所以|虽然'
    "|不过|然而|上述|当[天日]|经|与此|\\d[、.]|本[院局司]"
)
_RESPONSE = re.compile("回应|针对|[就对]此|重视|致歉|道歉|[工调][作查]组|获悉|发酵|进展")
_ASIDE = re.compile(r"[?#|丨@【\[]|原标题|小编|提问|[者体]问")
# What was said stands in the sentence before.
_ONLY_ATTRIBUTES = re.compile("(?:告诉[^,]*记者|表示|[^来小传]说|说道|坦言)。$")
_DAY = re.compile(r"(?:(\d{4})年)?(?:(\d{1,2})月)?(?<!\d)(\d{1,2})[日号](?![线楼院])")
_JUST_NOW = re.compile("[今昨][日天晚晨早]|周[一二三四五六日]|刚刚")
_POST_HEADLINE = re.compile(r"\s*(?:#[^#\n]{1,40}#\s*)*【([^【】\n]{8,80})】")


class Sentence(NamedTuple):
    text: str
    form: float
    """From 0 to 1: how well it stands alone as the report of a happening, whichever that is."""
    age: int | None
    """How many days before its publication lies the latest day that it names."""

    @property
    def freshness(self) -> float:
        return 1 if self.age is not None and self.age <= _FRESH_DAYS else 0.55

    @property
    def primacy(self) -> float:
        """As the first event of an affair. That is often only recalled, and answers nothing."""
        return (0.55 if self.age is None else 1) * (0.3 if _RESPONSE.search(self.text) else 1)


@dataclass(frozen=True, slots=True)
class Lead:
    sentences: tuple[Sentence, ...]
    """Quotations: the body's first sentences, and the headline. There is at least one."""
    newsiness: float
    """From 0, for commentary, to 1, for the report of something that has just happened."""
    words: Counter[str]
    """Of the headline and the opening."""
    at: datetime
    copies: int


def is_commentary(title: str) -> bool:
    """Whether a headline promises opinion or analysis, and tells of no act."""
    headline = fold(shown_headline(title))
    return bool(_COMMENTARY.search(headline)) and not _ACT.search(headline)


def lead_of(title: str, content: str, at: datetime, copies: int, segmenter: Segmenter) -> Lead:
    def words(text: str) -> list[str]:
        return [word for word in segmenter.words(fold(text)) if len(word) > 1]

    headline, body = _headline_and_body(title, content)
    texts = islice(_sentences(body, headline, is_post=not title.strip()), _SENTENCES_READ)
    sentences = [_weighed(text, place, headline, at.date()) for place, text in enumerate(texts)]
    headline = headline or (sentences[0].text if sentences else body.strip()[:_HEADLINE_CHARS])
    telling = max(
        sentences, key=lambda each: each.form * each.freshness, default=Sentence("", 0, None)
    )
    newsiness = _newsiness(fold(headline), telling)
    brevity = min(_COMFORTABLE_HEADLINE / (len(headline) or 1), 1)
    return Lead(
        sentences=(*sentences, Sentence(headline, (0.15 + 0.35 * newsiness) * brevity, None)),
        newsiness=newsiness,
        words=Counter(
            STRESSED * words(headline) + 2 * words(telling.text) + words(body[:_OPENING_CHARS])
        ),
        at=at,
        copies=copies,
    )


def _headline_and_body(title: str, content: str) -> tuple[str, str]:
    if not title.strip() and (bracketed := _POST_HEADLINE.match(content)):
        return bracketed[1], content[bracketed.end() :][:_READ_CHARS]
    # The footer of a long body is beyond what is read.
    end = body_end(title, content) if len(content) < 3 * _READ_CHARS else len(content)
    body = content[body_start(title, content) : end]
    return shown_headline(title)[:_HEADLINE_CHARS], body[:_READ_CHARS]


def _sentences(body: str, headline: str, is_post: bool) -> Iterator[str]:
    """Whole ones of a readable length. Only a post may end without a full stop."""
    folded = fold(body)
    # Some sites run the headline into the first sentence.
    repeated = "".join(fold(headline).split())
    for found in _SENTENCE.finditer(folded):
        start = found.start() + past_dateline(found[0])
        if len(repeated) in _SENTENCE_CHARS and folded.startswith(repeated, start):
            after = start + len(repeated)
            start = after if folded[after : after + 1].isalnum() else start
        text = folded[start : found.end()].rstrip()
        is_whole = is_post or text.rstrip("”」").endswith(("。", "!"))
        is_whole = is_whole and not _ONLY_ATTRIBUTES.search(text) and text[:1] not in ",》"
        is_balanced = all(text.count(a) == text.count(b) for a, b in ("“”", "()", "【】", "[]"))
        if len(text) in _SENTENCE_CHARS and is_whole and is_balanced and not is_credit(text):
            yield body[start : start + len(text)]


def _weighed(text: str, place: int, headline: str, today: date) -> Sentence:
    folded = fold(text)
    age, of_headline = _age(folded, today), set(pairwise(fold(headline)))
    echo = len(of_headline.intersection(pairwise(folded))) / len(of_headline) if of_headline else 1
    form = (
        (1 if _ACT.search(folded) else 0.6)
        * (0.5 if _LEANS_ON_CONTEXT.match(folded) else 1)
        * (0.5 if _ASIDE.search(folded) else 1)
        * min(_COMFORTABLE_CHARS / len(text), 1)
        * min(0.3 + 1.8 * echo, 1)
        * 0.92**place
    )
    return Sentence(text, form, age)


def _newsiness(headline: str, telling: Sentence) -> float:
    is_act = _ACT.search(headline)
    return (
        ((0.5 if is_act else 0.3) if _COMMENTARY.search(headline) else 1)
        * (0.5 if _FORESEEN.search(f"{headline} {fold(telling.text)}") else 1)
        * (1 if is_act else 0.6)
        * telling.freshness
    )


def _age(folded: str, today: date) -> int | None:
    ages = [(today - day).days for day in _days_named(folded, today) if day <= today]
    return 0 if _JUST_NOW.search(folded) else min(ages, default=None)


def _days_named(folded: str, today: date) -> Iterator[date]:
    """A missing year or month is that of the day on which it was written."""
    for year, month, day in _DAY.findall(folded):
        try:
            yield date(int(year or today.year), int(month or today.month), int(day))
        except ValueError:
            continue

"""An update repeats what was known, and adds what has happened since: a toll, a verdict."""

import re

from corpus.reprints.sketch import Sketch, days_apart
from corpus.text.wording import in_digits

_OUTCOMES = [
    re.compile(words)
    for words in (
        "宣判|判处|被判|获刑|改判|罪成|判.?无罪|无罪释放",
        "被[捕拘抓]|拘捕|逮捕|批捕|抓获|落网|刑拘|拘留|告破|自首|归案",
        "免职|撤职|停职|革职|开除|解雇|双开|辞职|辞任",
        "通过|否决|批准|驳回",
        "胜出|获胜|险胜|当选|夺冠|落败",
        "死亡|身亡|遇难|不治|去世|逝世|离世|丧生",
        "获救|救出|已找到|寻回|脱险",
        "恢复|回复正常|解除|解封|重开|复工|复课|扑灭|救熄",
        "取消|撤回|暂停|叫停|关闭|延期",
        "[升降]级[为至到]|[升降]为",
        "道歉|致歉|回应",
    )
]
_NOT_YET = ("将", "未", "不", "择期")
_VERDICT, *_SANCTIONS = _OUTCOMES[:3]
_HARMS = ("死亡|遇难|身亡|丧生|死", "受伤|[轻重]?伤", "失联|失踪")
_COUNT = r"(\d{1,6}|[一二两三四五六七八九十][一二两三四五六七八九十百千]{0,5})[余多]?"
_TOLLS = {
    re.compile(harm): re.compile(
        rf"{_COUNT}(?:[人名][^\d死伤人]{{0,4}}?)?(?:{harm})|(?:{harm})人数\D{{0,4}}?{_COUNT}[人名]"
    )
    for harm in _HARMS
}


def is_update(earlier: Sketch, later: Sketch) -> bool:
    """Where the times do not say which came first, either may be the update."""
    if _all_of(earlier) == _all_of(later):
        return False
    at_once = not days_apart(earlier, later)
    return _adds_news(earlier, later) or (at_once and _adds_news(later, earlier))


def new_outcomes(earlier: Sketch, later: Sketch) -> list[re.Pattern[str]]:
    """The kinds of outcome that only the later article reports."""
    before, now = _all_of(earlier), _all_of(later)
    return [each for each in _OUTCOMES if _reports(each, now) and not _reports(each, before)]


def _adds_news(earlier: Sketch, later: Sketch) -> bool:
    """A long article mentions outcomes in passing, and the model weighs most of those."""
    return _raises_a_toll(earlier, later) or any(
        later.post
        or outcome is _VERDICT
        or (outcome in _SANCTIONS and _reports(outcome, later.title))
        for outcome in new_outcomes(earlier, later)
    )


def _reports(outcome: re.Pattern[str], text: str) -> bool:
    """Whether the text says that it has happened."""
    return any(not text.endswith(_NOT_YET, 0, word.start()) for word in outcome.finditer(text))


def _raises_a_toll(earlier: Sketch, later: Sketch) -> bool:
    before = _tolls(earlier)
    return any(before) and any(
        old < new and (old or later.post) for old, new in zip(before, _tolls(later), strict=True)
    )


def _tolls(sketch: Sketch) -> list[int]:
    """The highest counts of the dead, the hurt and the missing."""
    text = _all_of(sketch)
    # The word alone is found far faster than its count.
    found = (toll.findall(text) if harm.search(text) else [] for harm, toll in _TOLLS.items())
    return [max((int(in_digits("".join(count))) for count in each), default=0) for each in found]


def _all_of(sketch: Sketch) -> str:
    return " ".join((sketch.title, sketch.text, *sketch.comments))

"""The period that a question names: 最近, 过去三天, 上周, 去年8月以来."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from corpus.questions.sentence import Part, Sentence

_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0, "两": 2}
_NUMBER = "(?:[0-9]{1,3}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"

_VAGUE_AGES = {
    "30d": "最近|近期|近来|近况|最近情况|(?:最近|近|这|前)一?(?:段时间|阵子|阵)",
    "7d": "近日|日前|连日来|(?:最近|过去|近|这|前)(?:几天|几日|些天)",
    "24h": "刚刚|刚才|(?:最近|过去|近|这)几个?小时",
    "90d": "(?:最近|过去|近|这|前)几个月",
    "1095d": "近年来?|(?:最近|过去|近|这)(?:几|些)年来?",
}
_AGE = re.compile(
    rf"(?P<before>(?:最近|过去|近|这|前)[的这]?)? ?(?P<number>{_NUMBER}|半) ?个?"
    r"(?P<unit>小时|天|日|周|星期|礼拜|月|季度|年)(?P<after>[之以]?[内来]|里)?"
)
_DAYS_IN = {"天": 1, "日": 1, "周": 7, "星期": 7, "礼拜": 7, "月": 30, "季度": 90, "年": 365}

_DAYS_AGO = {"今": 0, "昨": 1, "前": 2, "大前": 3}
_STEPS_BACK = {"本": 0, "这": 0, "今": 0, "上": 1, "去": 1, "上上": 2, "前": 2}
_THIRDS = {"初": (1, 10), "上旬": (1, 10), "中旬": (11, 20), "下旬": (21, 31), "底": (21, 31)}
_MONTHS = {"上半年": (1, 6), "下半年": (7, 12), "初": (1, 2), "底": (11, 12)}

_OPEN_ENDED = re.compile(
    r"(?:自从|自|从)?(?P<days>.+?)"
    r"(?:(?P<onward>以来|[之以]后|至今|[到至](?:现在|目前)|起|开始)|(?P<before>[之以]前)|期间|内)?"
)
_DAY = re.compile(
    rf"(?:(?P<named>今|昨|前|大前)[天日]|(?P<short>今|昨)[早晚晨夜]|(?P<ago>{_NUMBER})天前)"
    "(?:凌晨|早上|上午|中午|下午|晚上|夜里)?"
)
_WEEK = re.compile("(?P<back>本|这|上|上上)?一?个?(?:周|星期|礼拜)(?P<day>[一二三四五六日天末])?")
_NEAR_MONTH = re.compile("(?P<back>本|这|上|上上)一?个?(?P<unit>月|季度)(?P<third>初|中旬|底)?")
_ISO_DAY = re.compile(r"((?:19|20)[0-9]{2})[-./]([0-9]{1,2})[-./]([0-9]{1,2})")
_CALENDAR = re.compile(
    rf"""(?: (?: (?P<back>今|去|前) | (?P<year>(?:19|20)[0-9]{{2}}|二[〇零][〇零一二三]\w) )
             \ ?年[度的]? )?\ ?
         (?: 年?(?P<months>上半年|下半年|(?<=年)[初底]) | 第?(?P<quarter>[1-4一二三四])季度
           | (?: (?:(?P<from_month>{_NUMBER})[-~到至])? (?P<month>{_NUMBER})\ ?月份?)?\ ?
             (?:(?P<day>{_NUMBER})\ ?[日号] | (?<=月)(?P<third>{"|".join(_THIRDS)}))? )""",
    re.VERBOSE,
)


class _Days(NamedTuple):
    first: date
    last: date


def take_period(sentence: Sentence, today: date) -> list[Part]:
    """Several dates make one period that spans them, as in 3月1日到5日."""
    ages = [sentence.take(span, {"since": age}) for span, age in sentence.phrases(_age)]
    found: list[_Days] = []
    taken: list[Part] = []
    for span, days in sentence.phrases(lambda text: _days(text, today, found)):
        found.append(days)
        taken.append(sentence.take(span))
    if not found:
        return ages[-1:]
    first, last = min(each.first for each in found), max(each.last for each in found)
    if first == date.min and last == date.max:  # 1月之后、3月之前
        first, last = sorted((max(each.first for each in found), min(e.last for e in found)))
    ends = {"since": str(first)} if first > date.min else {}
    ends |= {"until": str(last)} if last < today or not ends else {}
    return [Part(taken[0].start, "–".join(each.words for each in taken), ends)]


def _number(text: str) -> int:
    if text.isascii():
        return int(text)
    tens, ten, ones = text.partition("十")
    if ten:
        return 10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS.get(digit, 9)) for digit in text))


def _age(text: str) -> str | None:
    if vague := [age for age, words in _VAGUE_AGES.items() if re.fullmatch(words, text)]:
        return vague[0]
    if not ((age := _AGE.fullmatch(text)) and (age["before"] or age["after"])):
        return None
    if age["unit"] in ("月", "日") and "个" not in text and not age["before"]:
        return None  # 1月以来 begins in January.
    hours = 1 if age["unit"] == "小时" else 24 * _DAYS_IN[age["unit"]]
    if age["number"] == "半":
        hours = 180 * 24 if age["unit"] == "年" else max(hours // 2, 1)
    else:
        hours *= _number(age["number"])
    if not 0 < hours < 100 * 365 * 24:
        return None
    return f"{hours}h" if age["unit"] == "小时" or hours < 24 else f"{hours // 24}d"


def _days(text: str, today: date, earlier: list[_Days]) -> _Days | None:
    if not (whole := _OPEN_ENDED.fullmatch(text)):
        return None
    try:
        days = _relative(whole["days"], today) or _dated(whole["days"], today, earlier)
    except ValueError:  # Such as 13月.
        return None
    if not days or days.first > min(today, days.last):
        return None  # 2030年 is what an article speaks of, not when it appeared.
    if whole["before"]:
        return _Days(date.min, days.first - timedelta(days=1))
    return _Days(days.first, date.max) if whole["onward"] else days


def _relative(text: str, today: date) -> _Days | None:
    if day := _DAY.fullmatch(text):
        ago = _number(day["ago"]) if day["ago"] else _DAYS_AGO[day["named"] or day["short"]]
        return _Days(today - timedelta(ago), today - timedelta(ago))
    if (week := _WEEK.fullmatch(text)) and (week["back"] or week["day"] not in (None, "末")):
        named = {None: (0, 6), "末": (5, 6), "日": (6, 6), "天": (6, 6)}
        first, last = named.get(week["day"]) or (_number(week["day"]) - 1,) * 2
        back = _STEPS_BACK[week["back"]] if week["back"] else first > today.weekday()
        monday = today - timedelta(today.weekday() + 7 * back)
        return _Days(monday + timedelta(first), monday + timedelta(last))
    if near := _NEAR_MONTH.fullmatch(text):
        length = 1 if near["unit"] == "月" else 3
        count = (today.year * 12 + today.month - 1) // length - _STEPS_BACK[near["back"]]
        year, before = divmod(count * length, 12)
        return _within(year, (before + 1, before + length), _THIRDS.get(near["third"]))
    return None


def _dated(text: str, today: date, earlier: list[_Days]) -> _Days | None:
    """Without a year it follows on the date before it, or else is the latest that has begun."""
    if iso := _ISO_DAY.fullmatch(text):
        day = date(*map(int, iso.groups()))
        return _Days(day, day)
    if text != text.strip() or text == "年" or not (said := _CALENDAR.fullmatch(text)):
        return None
    previous = earlier[-1].first if earlier and earlier[-1].first > date.min else None
    months, days = _MONTHS.get(said["months"], (1, 12)), _THIRDS.get(said["third"])
    if said["quarter"]:
        months = (3 * _number(said["quarter"]) - 2, 3 * _number(said["quarter"]))
    if said["day"]:
        days = (_number(said["day"]),) * 2
    if said["month"]:
        months = (_number(said["from_month"] or said["month"]), _number(said["month"]))
    elif said["day"]:
        if not previous:
            return None  # As in 7号线.
        months = (previous.month,) * 2
    if said["year"] or said["back"]:
        year = _number(said["year"]) if said["year"] else today.year - _STEPS_BACK[said["back"]]
        return _within(year, months, days)
    year = (previous or today).year
    if previous and _within(year, months, days).last < previous:
        year += 1
    return _within(year - (_within(year, months, days).first > today), months, days)


def _within(year: int, months: tuple[int, int], days: tuple[int, int] | None) -> _Days:
    first, last = days or (1, 31)
    last = min(last, monthrange(year, months[1])[1])
    return _Days(date(year, months[0], first), date(year, months[1], last))

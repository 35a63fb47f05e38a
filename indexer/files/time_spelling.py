"""Many spellings of a time, brought to one: `2021年1月15日下午3点5分` to `2021-1-15 3:5 pm`."""

import re
import unicodedata

from corpus.folding import fold

LONGEST_TIME = 200
_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0, "○": 0}
_NUMERAL = re.compile(f"[{''.join(_DIGITS)}十]+")
_CLOCK = r"(\d\d?:\d\d?(?::\d\d?)?)"

_STEPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # What pages print around a time.
        (r"^['\"=]+|\"$|^(?:发布|发表|编辑|更新)?(?:于|时间|日期):?", ""),
        (r"\s*(?:来自|来源|转赞人数|发布于|ip属地).*", ""),
        (r"\(?(?:星期|周)[一二三四五六日天]\)?|\(.*时间?\)|\([a-z ]+ time\)", " "),
        (r"北京时间(.*)", r"\1"),
        (r"刚刚|just now", "0秒前"),
        (r"半个?小时", "30分"),
        # Dates.
        (r"^\s*(\d\d)\s*年(?=\s*\d+\s*月)", r"20\1年"),
        (r"(\d+)\s*年\s*(?=\d+\s*月\s*\d)", r"\1-"),
        (r"(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2 "),
        (r"^\s*(\d{1,4})\s?[/.]\s?(\d\d?)\s?[/.]\s?(\d)", r"\1-\2-\3"),
        (r"^(\d{1,4})[ _](\d\d?)[ _](\d+)(?![\d:])", r"\1-\2-\3"),
        (r"^(\d\d?)/(\d\d?)(?!\d)", r"\1-\2"),
        (r"^(\d{4})(\d\d)(\d\d)(?=[ t])", r"\1-\2-\3"),
        (r"^(\d{4}-\d\d-\d\d)(?=\d\d?:)", r"\1 "),
        # Clocks.
        (r"^(\d{4}-\d\d-\d\d)[ _](\d\d)([.-])(\d\d)\3(\d\d)$", r"\1 \2:\4:\5"),  # As in file names.
        (r"(\d)\s*[点时]半", r"\1:30"),
        (r"(\d)\s*[点时]\s*(\d+)分\s*(\d+)秒?", r"\1:\2:\3"),
        (r"(\d)\s*[点时]\s*(\d+)分?", r"\1:\2"),
        (r"(\d)\s*[点时]整?", r"\1:00"),
        (r"晚上\s*12:00(?::00)?(?![\d:])", " 24:00"),
        (r"(?:凌晨|上午|早上|早晨)\s*" + _CLOCK, r" \1 am"),
        (r"中午\s*(?=1[01]:)", " "),
        (r"(?:中午|下午|傍晚|晚上)\s*" + _CLOCK, r" \1 pm"),
        (r"(?<![\d:])((?:1[3-9]|2\d):[\d:]+) pm", r"\1"),
        # dateutil reads GMT+8 the POSIX way, as eight hours west.
        (r"\(?(?:gmt|utc)\s*([+-][\d:]+)\)?", r" \1"),
    )
]


_WHOLE_DAY = r"(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d? ?[日号]?"
_DAY = rf"(?:{_WHOLE_DAY}|\d\d?月\d\d?日|\d\d-\d\d|[今昨前]天)"
_HOUR = r"(?:星期. ?)?(?:[上下]午)? ?\d\d?[:：时]\d\d(?:[:：分]\d\d秒?|分)?"
_INSIDE = re.compile(
    rf"(?<![\d-])(?>{_DAY}(?:\s*{_HOUR})?|\d+ ?(?:秒|分钟|小时|天)前)"
    # What follows must not be more of the time, such as a zone that we do not know.
    r"(?![\d:-]|\s*(?:[+-]\d|[A-Za-z]{1,5}\s*$|\d+[:：点时]|[上中下]午|[早晚]上|凌晨))"
)
_PUBLISHED = re.compile(r"(?:发布|发表|发稿)(?:于|时间|日期)?[:：]?\s*$")
_PERIOD = re.compile(r"[\d日] ?[至到~] ?\d")
_LONGEST_PAGE_TEXT = 150


def time_inside(text: str) -> str | None:
    """The one time in a page's byline, such as `来源：云溪网 | 2021年1月15日 20:36 浏览：128`."""
    if len(text) > _LONGEST_PAGE_TEXT or "。" in text:
        return None
    found = list(_INSIDE.finditer(text))
    named = [each for each in found if _PUBLISHED.search(text[: each.start()])]
    times = {each[0] for each in named or found}
    return times.pop() if len(times) == 1 and not _PERIOD.search(text) else None


def plain_time(text: str) -> str:
    # A page's line breaks and indents may stand between the date and the clock.
    in_one_line = " ".join(text.split(maxsplit=LONGEST_TIME))[:LONGEST_TIME]
    return respelled(fold(unicodedata.normalize("NFKC", in_one_line)))


def respelled(folded: str) -> str:
    text = _NUMERAL.sub(_in_figures, folded)
    for pattern, replacement in _STEPS:
        text = pattern.sub(replacement, text)
    return text.strip()


def _in_figures(numeral: re.Match[str]) -> str:
    if numeral.string[: numeral.start()].endswith(("星期", "周")):
        return numeral[0]
    tens, ten, ones = numeral[0].partition("十")
    if ten:
        return str(10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0))
    return "".join(str(_DIGITS[digit]) for digit in numeral[0])

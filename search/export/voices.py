"""A comparison as a file: a row for each voice's totals, then one for each voice and period."""

from collections.abc import Iterator

from corpus.tone import TONES
from engine.connection import Json
from search.analysis.tones import ToneCounts
from search.analysis.voices import Voices
from search.export.files import Format, Headers, file_of

_COLUMNS = (
    ("name", "对象", 24),
    ("period", "时段", 18),
    ("articles", "文章数", 10),
    ("stories", "去重后", 10),
    ("share_percent", "声量占比（%）", 14),
    ("negative", "负面篇数", 10),
    ("neutral", "中性篇数", 10),
    ("positive", "正面篇数", 10),
)
_TOTAL = {"en": "total", "zh": "合计"}


def export_voices(found: Voices, file_format: Format, headers: Headers = "en") -> Iterator[bytes]:
    voices = found.voices
    everyone = sum(each.articles for each in voices)
    records = [
        _record(v.name, _TOTAL[headers], v.articles, v.stories, v.tones, everyone) for v in voices
    ]
    for periods in zip(*(each.timeline.periods for each in voices), strict=True):
        everyone = sum(each.articles for each in periods)
        records += [
            _record(voice.name, p.start, p.articles, p.stories, p.tones, everyone)
            for voice, p in zip(voices, periods, strict=True)
        ]
    return file_of(records, _COLUMNS, file_format, headers)


def _record(
    name: str, period: object, articles: int, stories: int, tones: ToneCounts | None, everyone: int
) -> Json:
    return {
        "name": name,
        "period": period,
        "articles": articles,
        "stories": stories,
        "share_percent": round(100 * articles / everyone, 1) if everyone else None,
        **{tone: tones and tones[tone] for tone in TONES},
    }

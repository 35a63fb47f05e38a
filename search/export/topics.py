"""The topics of a search as a file, one to a row."""

from collections.abc import Iterator

from corpus.article import headline_of
from corpus.tone import TONES
from engine.connection import Json
from search.analysis.topics import Topic, Topics
from search.export.files import Format, Headers, file_of

_COLUMNS = (
    ("title", "话题", 50),
    ("words", "特征词", 30),
    ("articles", "文章数", 8),
    ("stories", "去重后", 8),
    ("sources", "来源数", 8),
    ("negative", "负面篇数", 8),
    ("neutral", "中性篇数", 8),
    ("positive", "正面篇数", 8),
    ("first_at", "最早时间", 18),
    ("last_at", "最近时间", 18),
    ("source", "代表文章来源", 14),
    ("url", "代表文章链接", 30),
    ("id", "代表文章ID", 20),
    ("covered", "已归纳的报道", 14),
    ("matching", "检索到的报道", 14),
)


def export_topics(found: Topics, file_format: Format, headers: Headers = "en") -> Iterator[bytes]:
    # A file is read without the page, so it says itself when its figures are of a part.
    covered = {"covered": found.covered, "matching": found.stories}
    records = (_record(topic) | covered for topic in found.topics)
    return file_of(records, _COLUMNS, file_format, headers)


def _record(topic: Topic) -> Json:
    lead = topic.lead
    return {
        "title": headline_of(lead.title, lead.snippet),
        **topic.model_dump(exclude={"id", "lead", "tones"}),
        **{tone: topic.tones and topic.tones[tone] for tone in TONES},
        **lead.model_dump(include={"source", "url", "id"}),
    }

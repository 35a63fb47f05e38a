"""A search's topics, and a comparison of voices, as files.

A comparison has a row for each voice's totals, then one for each voice and period.
"""

from collections.abc import Iterator
from itertools import cycle

from corpus.article import headline_of
from corpus.tone import TONES
from engine.connection import Json
from phrases import translate
from search.analysis.tones import ToneCounts
from search.analysis.topics import Topic, Topics
from search.analysis.voices import Voices
from search.export.files import Format, Headers, columns_of, file_of

_TOPIC_COLUMNS = columns_of(
    "topic_column",
    title=50,
    words=30,
    articles=8,
    stories=8,
    sources=8,
    negative=8,
    neutral=8,
    positive=8,
    first_at=18,
    last_at=18,
    source=14,
    url=30,
    id=20,
    covered=14,
    matching=14,
)


def export_topics(found: Topics, file_format: Format, headers: Headers = "en") -> Iterator[bytes]:
    # A file is read without the page, so it says itself when its figures are of a part.
    covered = {"covered": found.covered, "matching": found.stories}
    records = (_topic_record(topic, file_format != "jsonl") | covered for topic in found.topics)
    return file_of(records, _TOPIC_COLUMNS, file_format, headers)


def _topic_record(topic: Topic, is_table: bool) -> Json:
    lead = topic.lead
    return {
        "title": headline_of(lead.title, lead.snippet),
        **topic.model_dump(exclude={"id", "lead", "tones"}),
        **(topic.known_ends() if is_table else {}),
        **{tone: topic.tones and topic.tones[tone] for tone in TONES},
        **lead.model_dump(include={"source", "url", "id"}),
    }


_VOICE_COLUMNS = columns_of(
    "voice_column",
    name=24,
    period=18,
    articles=10,
    stories=10,
    share_percent=14,
    negative=10,
    neutral=10,
    positive=10,
)
_PENDING_COLUMN = columns_of("voice_column", pending=24)


def export_voices(found: Voices, file_format: Format, headers: Headers = "en") -> Iterator[bytes]:
    voices = found.voices
    everyone = sum(each.articles for each in voices)
    total = translate("cell.total", headers)
    records = [
        _voice_record(v.name, total, v.articles, v.stories, v.tones, everyone) for v in voices
    ]
    for periods in zip(*(each.timeline.periods for each in voices), strict=True):
        everyone = sum(each.articles for each in periods)
        records += [
            _voice_record(voice.name, p.start, p.articles, p.stories, p.tones, everyone)
            for voice, p in zip(voices, periods, strict=True)
        ]
    if not any(each.pending for each in voices):
        return file_of(records, _VOICE_COLUMNS, file_format, headers)
    partial = [each | {"pending": voice.pending} for each, voice in zip(records, cycle(voices))]
    return file_of(partial, (*_VOICE_COLUMNS, *_PENDING_COLUMN), file_format, headers)


def _voice_record(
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

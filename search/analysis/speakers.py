"""Who said what in some of a search's stories (各方回应)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from pydantic import BaseModel, Field

from corpus.dates import latest_possible
from corpus.document import is_date_only, story_id_of
from corpus.names import Kind
from corpus.statements import (
    Reported,
    Saying,
    Speaker,
    Statement,
    by_speaker,
    is_an_outlet,
    statements_in_each,
)
from corpus.text.folding import fold
from corpus.text.showing import body_end, body_start, past_dateline
from engine.connection import Json
from engine.snapshots import Snapshot
from search.paging.ranking import Ranking
from search.query.topic_stories import Story, documents_of

STATEMENTS_A_SPEAKER = 5
_MANY_STORIES = 100
_READ_CHARS = 2_000
_QUOTABLE_CHARS = range(10, 241)
_LONGEST_ATTRIBUTION = 120
_STOP = re.compile("[。！？!?\n][”」]?")
_CLOSING = re.compile('[”」"]。?')


class Quoted(BaseModel):
    text: str = Field(description="As its earliest report writes it.")
    sentence: str = Field(description="The same, with the words that lead up to it there.")
    at: datetime | None = Field(description="When that report was published.")
    date_only: bool
    article_id: str = Field(description="That report.")
    source: str | None
    story_ids: list[str] = Field(description="The stories read that report it, earliest first.")
    articles: int = Field(description="The matching articles of those stories.")


class Party(BaseModel):
    speaker: str
    kind: Kind
    forms: list[str] = Field(description="Every way in which the articles write the name.")
    statements: list[Quoted] = Field(
        description=f"The {STATEMENTS_A_SPEAKER} most reported at most, in order of time."
    )
    found: int = Field(description="Different statements in all.")


@dataclass(frozen=True)
class _Origin:
    story: Story
    article_id: str
    source: str | None
    at: datetime | None
    date_only: bool
    body: str


def parties_in(ranking: Ranking, stories: Sequence[Story], size: int) -> list[Party]:
    """Those whom the most stories cite."""
    speakers = _speakers(ranking.snapshot, tuple(stories), ranking.now.tzinfo or UTC)
    # Among many stories, a speaker whom only one cites is often a misreading.
    least = 2 if len(stories) >= _MANY_STORIES else 1
    cited = [e for e in speakers if len({o for s in e.sayings for o in s.origins}) >= least]
    return [
        Party(
            speaker=each.name,
            kind=each.kind,
            forms=each.forms,
            statements=[*map(_quoted, _most_reported(each.sayings))],
            found=len(each.sayings),
        )
        for each in cited[:size]
    ]


@lru_cache(maxsize=4)
def _speakers(
    snapshot: Snapshot, stories: tuple[Story, ...], zone: tzinfo
) -> list[Speaker[_Origin]]:
    documents = zip(stories, documents_of(snapshot, stories), strict=True)
    origins = [_origin_of(story, document, zone) for story, (document, _) in documents]
    found = zip(origins, statements_in_each(each.body for each in origins), strict=True)
    return by_speaker(
        Reported(statement, origin.at and latest_possible(origin.at, origin.date_only), origin)
        for origin, statements in found
        for statement in statements
        if _is_worth_quoting(statement) and not _is_a_heading(statement, origin.body)
    )


def _origin_of(story: Story, document: Json, zone: tzinfo) -> _Origin:
    title, content, moment = document["title"], document["content"], document["published_at"]
    body = content[body_start(title, content) : body_end(title, content)]
    if len(body) > _READ_CHARS:  # Half a statement may say the opposite.
        body = body[: body.rfind("。", 0, _READ_CHARS) + 1]
    at = moment and datetime.fromisoformat(moment).astimezone(zone)
    date_only = is_date_only(document, zone)
    return _Origin(story, document["id"], document["source"], at, date_only, body)


def _is_worth_quoting(statement: Statement) -> bool:
    """An outlet that is cited passes news on, and is no party to the affair."""
    text = fold(statement.text)
    is_outlet = statement.kind != "person" and is_an_outlet(fold(statement.speaker))
    is_whole = (
        all(text.count(a) == text.count(b) for a, b in ("“”", "()")) and text[-1] not in ",:、"
    )
    return len(text) in _QUOTABLE_CHARS and is_whole and not is_outlet


def _is_a_heading(statement: Statement, body: str) -> bool:
    """Its line ends with no stop. A digest's heading strings several parties' news together."""
    end = statement.start + len(statement.text)
    return statement.text[-1].isalnum() and body[end:].lstrip(" \r").startswith("\n")


def _most_reported(sayings: Sequence[Saying[_Origin]]) -> list[Saying[_Origin]]:
    places = sorted(range(len(sayings)), key=lambda place: -_articles(sayings[place]))
    return [sayings[place] for place in sorted(places[:STATEMENTS_A_SPEAKER])]


def _articles(saying: Saying[_Origin]) -> int:
    return sum(origin.story.copies for origin in saying.origins)


def _quoted(saying: Saying[_Origin]) -> Quoted:
    first = saying.origins[0]
    return Quoted(
        text=saying.text,
        sentence=_sentence_round(saying.text, first.body),
        at=first.at,
        date_only=first.date_only,
        article_id=first.article_id,
        source=first.source,
        story_ids=[story_id_of(origin.story.story) for origin in saying.origins],
        articles=_articles(saying),
    )


def _sentence_round(text: str, body: str) -> str:
    start = body.index(text)
    reach = max(start - _LONGEST_ATTRIBUTION, 0)
    stops = [stop.end() for stop in _STOP.finditer(body, reach, start)]
    if not stops and reach:
        return text
    first = stops[-1] if stops else 0
    closing = _CLOSING.match(body, start + len(text))
    sentence = body[first : closing.end() if closing else start + len(text)]
    return sentence[past_dateline(fold(sentence)) :]

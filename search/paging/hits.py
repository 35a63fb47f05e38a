"""A result as it is shown: marked text, copies, tone and heat."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, tzinfo

from more_itertools import chunked
from pydantic import BaseModel, Field

from corpus.document import is_date_only, story_id_of
from corpus.engagement import COUNTS, engagement_in
from corpus.outlets.credits import credited_origin
from corpus.text.reposts import reposted_text
from corpus.text.showing import headline_end, shown_headline
from corpus.tone import Tone, ToneBy
from engine.connection import Json
from indexer.subjects.verdicts import MentionView, mentions_in
from search.paging.highlight import Highlighter, Marked, Parts
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.query.flags import Triage

_STORIES_A_LOOKUP = 500
_AS_STORED = ("id", "source", "author", "category", "url", "simhash")


class SearchHit(BaseModel):
    id: str
    title: str
    snippet: str
    title_html: str = Field(description="The title, escaped, with `<mark>` around keywords.")
    snippet_html: str = Field(description="Likewise for the snippet.")
    source: str | None
    credited: str | None = Field(default=None, description="The origin that its text credits.")
    author: str | None
    category: str | None
    url: str | None
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")
    story_id: str
    simhash: str = Field(description="16 hexadecimal digits.")
    copies: int = Field(description="Matching articles folded into this one, itself included.")
    tone: Tone | None = Field(default=None, description="Null until an upgrade has ended.")
    tone_by: ToneBy | None = None
    reposts: int | None = Field(
        default=None, description="Summed over the copies, and null if none states any."
    )
    comments: int | None = None
    likes: int | None = None
    views: int | None = None
    engagement: int | None = Field(default=None, description="Reposts, comments and likes.")
    triage: Triage | None = Field(default=None, description="In the monitor of `flags_of`.")
    mention: MentionView | None = Field(
        default=None, description="With a subject. `tone` and `tone_by` are then the mention's."
    )

    @property
    def headline(self) -> str:
        """For showing: the title without its site's tail, or a post's snippet."""
        return shown_headline(self.title) or self.snippet

    @property
    def headline_html(self) -> str:
        """The tail stays if it alone shows why the article matched."""
        if not self.title.strip():
            return self.snippet_html
        title, end = Marked.from_html(self.title_html), headline_end(self.title)
        marks = [(start, min(stop, end)) for start, stop in title.marks if start < end]
        if title.marks and not marks and "<mark>" not in self.snippet_html:
            return self.title_html
        return Marked(self.title[:end], marks).html()


def hit_of(result: Result, highlighter: Highlighter, ranking: Ranking) -> SearchHit:
    """Reads the document as it is: making an `Article` of it would check it all over again."""
    document = result.hit.document
    found = found_fields(result, parts_of(document), highlighter, ranking)
    return SearchHit(**own_fields(document, ranking.now.tzinfo or UTC), **found)


def parts_of(document: Json) -> Parts:
    return Parts(document["title"], document["content"], reposted_text(document["extra"]))


def own_fields(document: Json, zone: tzinfo) -> Json:
    """What a hit says of its article, whichever search has found it."""
    moment = document["published_at"]
    return {name: document[name] for name in _AS_STORED} | {
        "credited": credited_origin(document["content"]),
        "published_at": moment and datetime.fromisoformat(moment).astimezone(zone),
        "date_only": is_date_only(document, zone),
        "story_id": story_id_of(document["story"]),
    }


def found_fields(result: Result, parts: Parts, highlighter: Highlighter, ranking: Ranking) -> Json:
    """The rest, which depends on the search."""
    title, snippet = highlighter.summary(parts)
    if mention := mention_of(result, ranking):
        snippet = highlighter.body(mention.evidence)
    return {
        "title": title.text,
        "snippet": snippet.text,
        "title_html": title.html(),
        "snippet_html": snippet.html(),
        "copies": result.copies,
        "triage": ranking.flags.of(result.hit.document["story"]) if ranking.flags else None,
        "mention": mention,
    } | tone_and_heat_of(result, ranking, mention)


def mention_of(result: Result, ranking: Ranking) -> MentionView | None:
    focus = ranking.resolved.focus
    return mentions_in(result.hit.document).get(focus.subject.id) if focus else None


def tone_and_heat_of(result: Result, ranking: Ranking, mention: MentionView | None) -> Json:
    """Nothing on an index where only the newer articles have them."""
    has = ranking.snapshot.format.has
    if not (has("tones") and has("engagement")):
        return {}
    document, counts = result.hit.document, result.counts
    if counts is None:
        counts = {name: document[name] for name in COUNTS if name in document}
    tone = {"tone": document["tone"], "tone_by": document["tone_by"]}
    if mention:
        tone = {"tone": mention.tone, "tone_by": mention.by}
    return {**tone, **counts, "engagement": engagement_in(counts)}


def hits_of_stories(
    ranking: Ranking, stories: Sequence[int], worst: bool = False
) -> Iterator[SearchHit]:
    """In the order given, each story's earliest match, or the `worst` for the search's subject."""
    ranking = ranking.changed(sort="risk" if worst and ranking.search.subject_id else "oldest")
    for batch in chunked(stories, _STORIES_A_LOOKUP):
        best, totals = ranking.best_hits("story", batch), ranking.totals("story", batch)
        for story in batch:
            result = Result(best[story], totals[story].size, totals[story].counts)
            yield hit_of(result, ranking.highlighter, ranking)

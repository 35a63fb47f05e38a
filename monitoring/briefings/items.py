"""The lists of a briefing: topics, negative, flagged and late stories, sources and authors."""

from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import Literal

from corpus.article import key_of
from corpus.dates import day_of, latest_possible
from corpus.document import StoredArticle, story_id_of
from corpus.outlets.credits import credited_origin
from indexer.stories.flags import Flag
from indexer.subjects.verdicts import mentions_in
from monitoring.briefings.contents import (
    Cited,
    FlaggedItem,
    PublisherItem,
    StoryItem,
    StoryTotal,
    TopicItem,
)
from monitoring.documents.figures import Counted, Links
from monitoring.documents.quoting import quotation_from
from search.analysis.overview import top_shares
from search.analysis.reach import OutletShare, top_outlets
from search.analysis.span import dated, millis_of
from search.analysis.topics import topics
from search.paging.counting import count
from search.paging.heat import read_by_heat
from search.paging.hits import mention_of
from search.paging.ranking import Hit, Ranking
from search.query.criteria import Sort


def cited(hit: Hit, now: datetime, links: Links, subject_id: str = "") -> Cited:
    zone = now.tzinfo or UTC
    article = StoredArticle.from_document(hit.document, zone).article
    assert article.published_at, "A period holds only dated articles, and those sort first."
    moment = article.published_at.astimezone(zone)
    if article.date_only:
        moment = datetime.combine(day_of(moment, True, zone), time.min, zone)
    headline, opening = quotation_from(article.title, article.content)
    if (mention := mentions_in(hit.document).get(subject_id)) and mention.evidence not in headline:
        opening = " ".join(mention.evidence.split())
    return Cited(
        id=article.id,
        headline=headline,
        opening=opening,
        publisher=credited_origin(article.content) or article.source or article.author,
        published_at=moment,
        date_only=article.date_only,
        link=links.story(article.id),
        url=article.url,
    )


TOPICS = 8
NEGATIVE_STORIES = 8
STORIES_A_FLAG = 30
LATE_STORIES = 30

_FLAGS: tuple[Flag, ...] = ("important", "handled")


@dataclass(frozen=True)
class Items:
    ranking: Ranking
    links: Links

    def topics(self) -> list[TopicItem]:
        items = []
        for topic in topics(self.ranking, TOPICS).topics:
            lead = int(topic.lead.story_id, 16)
            counted = self.links.counted(topic.articles, self.ranking.search, topic=topic.id)
            items.append(
                TopicItem(
                    **dict(self._item("topic", self.ranking, lead, counted)),
                    stories=topic.stories,
                    sources=topic.sources,
                    negative=self._negative((topic.tones or {}).get("negative", 0), topic=topic.id),
                )
            )
        return items

    def negative(self) -> list[StoryItem]:
        if not self._watches_negative:
            return []
        negative = self.ranking.changed(tone=("negative",))
        sort: Sort = "risk" if negative.search.subject_id else "copies"
        return [*self._leading("negative", negative, NEGATIVE_STORIES, sort).values()]

    def flag_totals(self) -> dict[Flag, StoryTotal]:
        return {flag: self._total(self.ranking.changed(flag=(flag,))) for flag in _FLAGS}

    def late(self, among: Ranking) -> tuple[StoryTotal | None, list[StoryItem]]:
        if not (total := self._total(among)).articles:
            return None, []
        return total, [*self._leading("late", among, LATE_STORIES).values()]

    def flagged(self) -> list[FlaggedItem]:
        items, flags = [], self.ranking.flags
        assert flags, "A monitor's search has them."
        for flag in _FLAGS:
            flagged = self.ranking.changed(flag=(flag,))
            for story, item in self._leading("flagged", flagged, STORIES_A_FLAG).items():
                triage = flags.of(story)
                said = {"flag": flag, "assignee": triage.assignee, "notes": triage.notes}
                items.append(FlaggedItem.model_validate(dict(item) | said))
        return items

    def publishers(self, field: Literal["source", "author"]) -> list[PublisherItem]:
        shares = top_outlets(self.ranking) if field == "source" else top_shares(self.ranking, field)
        negative = self.ranking.changed(tone=("negative",))
        items = []
        for share in shares:
            names = tuple(share.sources) if isinstance(share, OutletShare) else (share.name,)
            negatives = negative.total([{"terms": {field: names}}])
            items.append(
                PublisherItem(
                    key=_key(field, share.name),
                    name=share.name,
                    articles=share.articles,
                    link=self.links.search(self.ranking.search, **{field: names}),
                    negative=self._negative(negatives, **{field: names}),
                )
            )
        return items

    @property
    def _watches_negative(self) -> bool:
        return "negative" in (self.ranking.search.tone or ("negative",))

    def _total(self, among: Ranking) -> StoryTotal:
        counted, link = count(among), self.links.search(among.search)
        return StoryTotal(articles=counted.articles, stories=counted.results, link=link)

    def _negative(self, articles: int, **narrowed: object) -> Counted | None:
        if not self._watches_negative:
            return None
        return self.links.counted(articles, self.ranking.search, tone=("negative",), **narrowed)

    def _leading(
        self, kind: str, among: Ranking, size: int, sort: Sort = "copies"
    ) -> dict[int, StoryItem]:
        items = {}
        for result in read_by_heat(among.changed(sort=sort), size, None, False)[0]:
            story = result.hit.document["story"]
            # The link outlasts a change of the story's flag.
            narrowed = {"story_id": story_id_of(story), "flag": ()}
            counted = self.links.counted(result.copies, among.search, **narrowed)
            items[story] = self._item(kind, among, story, counted)
            if sort == "risk":
                worst = cited(result.hit, among.now, self.links, among.search.subject_id)
                hurting = {"lead": worst, "mention": mention_of(result, among)}
                items[story] = items[story].model_copy(update=hurting)
        return items

    def _item(self, kind: str, among: Ranking, story: int, counted: Counted) -> StoryItem:
        """A topic too cites one story, or its headline would get another's first publisher."""
        ever, copies = among.everything("oldest"), {"term": {"story": story}}
        (lead,) = among.changed(sort="oldest").hits(1, None, only=[copies])
        earliest = cited(ever.hits(1, None, only=[copies])[0], among.now, self.links)
        until = millis_of(latest_possible(earliest.published_at, earliest.date_only))
        return StoryItem(
            **dict(counted),
            key=_key(kind, story_id_of(story)),
            lead=cited(lead, among.now, self.links, among.search.subject_id),
            earliest=earliest,
            earliest_is_certain=ever.total([copies, dated(lte=until)]) == 1,
        )


def _key(kind: str, name: str) -> str:
    return f"{kind}-{key_of(name) % 16**10:010x}"

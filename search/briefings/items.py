"""The lists of a briefing: topics, negative and flagged stories, sources and authors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from corpus.article import key_of
from corpus.dates import latest_possible
from corpus.document import story_id_of
from search.analysis.overview import top_shares
from search.analysis.span import dated, millis_of
from search.analysis.topics import topics
from search.briefings.citing import cited
from search.briefings.contents import (
    Counted,
    FlaggedItem,
    FlagTotal,
    PublisherItem,
    StoryItem,
    TopicItem,
)
from search.briefings.links import Links
from search.paging.counting import count
from search.paging.heat import read_by_heat
from search.paging.ranking import Ranking
from search.query.criteria import Flag

TOPICS = 8
NEGATIVE_STORIES = 8
STORIES_A_FLAG = 30

_FLAGS: tuple[Flag, ...] = ("important", "handled")


@dataclass(frozen=True)
class Items:
    ranking: Ranking
    links: Links

    def topics(self) -> list[TopicItem]:
        items = []
        for topic in topics(self.ranking, TOPICS).topics:
            stories = [int(each, 16) for each in (topic.lead.story_id, *topic.story_ids)]
            counted = self.links.counted(topic.articles, self.ranking.search, topic=topic.id)
            items.append(
                TopicItem(
                    **dict(self._item("topic", self.ranking, stories, counted)),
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
        return [*self._most_copied("negative", negative, NEGATIVE_STORIES).values()]

    def flag_totals(self) -> dict[Flag, FlagTotal]:
        counts = {flag: count(self.ranking.changed(flag=(flag,))) for flag in _FLAGS}
        return {
            flag: FlagTotal(
                articles=counted.articles,
                stories=counted.results,
                link=self.links.search(self.ranking.search, flag=(flag,)),
            )
            for flag, counted in counts.items()
        }

    def flagged(self) -> list[FlaggedItem]:
        items, flags = [], self.ranking.flags
        assert flags, "A monitor's search has them."
        for flag in _FLAGS:
            flagged = self.ranking.changed(flag=(flag,))
            for story, item in self._most_copied("flagged", flagged, STORIES_A_FLAG).items():
                triage = flags.of(story)
                said = {"flag": flag, "assignee": triage.assignee, "notes": triage.notes}
                items.append(FlaggedItem.model_validate(dict(item) | said))
        return items

    def publishers(self, field: Literal["source", "author"]) -> list[PublisherItem]:
        if not (shares := top_shares(self.ranking, field)):
            return []
        names = [share.name for share in shares]
        negative = self.ranking.changed(tone=("negative",)).sizes(field, names)
        return [
            PublisherItem(
                key=_key(field, share.name),
                name=share.name,
                articles=share.articles,
                link=self.links.search(self.ranking.search, **{field: (share.name,)}),
                negative=self._negative(negative.get(share.name, 0), **{field: (share.name,)}),
            )
            for share in shares
        ]

    @property
    def _watches_negative(self) -> bool:
        return "negative" in (self.ranking.search.tone or ("negative",))

    def _negative(self, articles: int, **narrowed: object) -> Counted | None:
        if not self._watches_negative:
            return None
        return self.links.counted(articles, self.ranking.search, tone=("negative",), **narrowed)

    def _most_copied(self, kind: str, among: Ranking, size: int) -> dict[int, StoryItem]:
        items = {}
        for result in read_by_heat(among.changed(sort="copies"), size, None, False)[0]:
            story = result.hit.document["story"]
            # The link outlasts a change of the story's flag.
            narrowed = {"story_id": story_id_of(story), "flag": ()}
            counted = self.links.counted(result.copies, among.search, **narrowed)
            items[story] = self._item(kind, among, [story], counted)
        return items

    def _item(
        self, kind: str, among: Ranking, stories: Sequence[int], counted: Counted
    ) -> StoryItem:
        """The first of the stories leads."""
        (lead,) = among.changed(sort="oldest").hits(1, None, only=[{"term": {"story": stories[0]}}])
        ever, theirs = among.everything("oldest"), {"terms": {"story": stories}}
        earliest = cited(ever.hits(1, None, only=[theirs])[0], among.now, self.links)
        until = millis_of(latest_possible(earliest.published_at, earliest.date_only))
        return StoryItem(
            **dict(counted),
            key=_key(kind, story_id_of(stories[0])),
            lead=cited(lead, among.now, self.links),
            earliest=earliest,
            earliest_is_certain=ever.total([theirs, dated(lte=until)]) == 1,
        )


def _key(kind: str, name: str) -> str:
    return f"{kind}-{key_of(name) % 16**10:010x}"

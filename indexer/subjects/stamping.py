"""Bringing the mentions of a team's subjects into the documents that a write stores."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from engine.connection import Json
from engine.store import IndexVersion, Store
from indexer.stories.lookups import lookup
from indexer.stories.reach import ReachOfWrite
from indexer.subjects.records import MentionCorrection, corrected, roster_of
from indexer.subjects.roster import Judged
from indexer.subjects.verdicts import mention_fields
from indexer.writing.prepared import Prepared

REACHED_BY = "mention_corrections"
"""The field that lists the corrections which an article was stamped under, as one term."""


class MentionStamps:
    """A `Stamper`. Subjects change only in a turn of their own, so its roster is the true one."""

    def __init__(
        self,
        store: Store,
        index: IndexVersion,
        placed: Mapping[str, int],
        arriving: Collection[Prepared],
        deleted: Collection[str],
    ) -> None:
        self._store, self._index, self._placed = store, index.name, placed
        self._roster = roster_of(store)
        self._reach: ReachOfWrite[MentionCorrection] | None = None
        if self._roster.subjects and store.is_used(MentionCorrection.KIND):
            self._reach = ReachOfWrite(
                store, MentionCorrection, index.name, placed, deleted, [REACHED_BY]
            )

    def stamp(self, placed: Prepared) -> Prepared:
        if not self._roster.subjects:
            return placed
        turn, judgements, _ = self._judged(placed)
        fields: Json = {"judged_in": turn}
        if (reach := self._reach) and (
            corrections := reach.of_article(placed.id, self._placed[placed.id])
        ):
            judgements = {
                id_: corrected(guess, (each for each in corrections if each.subject == id_))
                for id_, guess in judgements.items()
            }
            fields[REACHED_BY] = _listing(corrections)
            fields[MentionCorrection.NAMED] = reach.names(placed.id)
        return placed._replace(document=placed.finished(fields | mention_fields(judgements)))

    def outdated(self) -> set[str]:
        """After the write: the other articles whose story has gained or lost a correction."""
        if not (reach := self._reach):
            return set()
        outdated = {
            id_
            for id_, document in reach.bystanders.items()
            if not reach.names(id_)
            or document[REACHED_BY] != _listing(reach.of_article(id_, document["story"]))
        }
        stories_by_listing: dict[str, list[int]] = defaultdict(list)
        for story in reach.stories:
            stories_by_listing[_listing(reach.of_story(story))].append(story)
        engine = self._store.engine
        for listing, stories in stories_by_listing.items():
            found = lookup(engine, self._index, "story", stories, ["id"], _unlike(listing))
            outdated.update(document["id"] for document in found)
        return outdated

    def _judged(self, placed: Prepared) -> Judged:
        """A worker's judgement stands unless a subject or the model has changed since."""
        if placed.judged and self._roster.stands_by(placed.judged):
            return placed.judged
        return self._roster.judge([placed.article()])[0]


def _listing(corrections: Sequence[MentionCorrection]) -> str:
    return " ".join(each.id for each in corrections)


def _unlike(listing: str) -> Json:
    """Unnamed articles that are not stamped as these corrections of their story demand."""
    is_named = MentionCorrection.is_named()
    if not listing:
        return {"bool": {"filter": {"exists": {"field": REACHED_BY}}, "must_not": is_named}}
    return {"bool": {"must_not": [is_named, {"term": {REACHED_BY: listing}}]}}

"""Changing one version of the index of articles: placing them in stories, and storing them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS, article_in
from corpus.format1 import format1_text_fields
from corpus.text.words import Segmenter, segmenter_for
from engine.connection import Json
from engine.dictionary import user_words
from engine.fencing import delete_in_turn, put_in_turn
from engine.store import IndexVersion, Store
from indexer.stories.handing_over import Departure, hand_over
from indexer.stories.placing import Placements, Placer, Rehearsal
from indexer.subjects.stamping import MentionStamps
from indexer.tones.stamping import ToneStamps
from indexer.writing.prepared import Prepared, changing_among, prepare_all
from indexer.writing.revisions import COMPARED_STAMPS, Revisions, delete_revisions

# What cannot be derived again.
KEPT_FIELDS = (*ARTICLE_FIELDS, "arrived", "revised", "origin")


class Stamper(Protocol):
    """Brings what a team's records say of articles into their documents, for searches to use.

    One is made before each change. Every document that is stored passes through it, since a stamp
    is not kept when its article moves to another story or another index.
    """

    def __init__(
        self,
        store: Store,
        index: IndexVersion,
        placed: Mapping[str, int],
        arriving: Collection[Prepared],
        deleted: Collection[str],
    ) -> None:
        """`placed` gives the story of each article that is about to be stored."""

    def stamp(self, placed: Prepared) -> Prepared: ...

    def outdated(self) -> set[str]:
        """After the change: the other articles whose stamps it has made wrong."""
        ...


STAMPERS: Sequence[type[Stamper]] = [ToneStamps, MentionStamps]


@dataclass(frozen=True)
class Change:
    """What to store. A placed article that is not arriving only moves, or is stamped anew."""

    placements: Placements
    arriving: Collection[Prepared] = ()
    edited: Collection[str] = ()
    """Those of the arriving that are stored already."""
    deleted: Collection[str] = ()
    is_news: bool = True
    """Whether monitors are to hear of the edits."""
    ready: Collection[Prepared] = ()
    """Placed articles that stay as they are stored, and need not be prepared again."""


@dataclass(frozen=True)
class IndexWriter:
    """Changes one version of the index, which nobody else may be writing."""

    store: Store
    index: IndexVersion
    turn: int
    confirm_sole_writer: Callable[[], None] = lambda: None
    """Called before each change."""
    is_live: bool = False
    """False for a build, where nothing happens that has not happened in the live index."""

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_for(user_words(self.store, self.index))

    def put(self, batch: Sequence[Prepared], arrived: Mapping[str, int] | None = None) -> None:
        """Copy articles in, or put them back. Monitors take neither for an edit.

        `arrived` gives the turn in which an article first came in, if that was elsewhere.
        """
        self.put_over(self.stamps_of(batch), batch, arrived, is_news=False)

    def stamps_of(self, batch: Sequence[Prepared]) -> dict[str, Json]:
        """The digest, the arrival and the origin of those that are stored already."""
        ids = list({each.id for each in batch})
        return self.store.engine.get(self.index.name, ids, ["digest", "arrived", "origin"])

    def articles(self, ids: Sequence[str]) -> list[Article]:
        found = self.store.engine.get(self.index.name, ids, ARTICLE_FIELDS)
        return [article_in(each, self.store.zone) for each in found.values()]

    def put_over(
        self,
        stored: Mapping[str, Json],
        batch: Sequence[Prepared],
        arrived: Mapping[str, int] | None = None,
        rehearsal: Rehearsal | None = None,
        is_news: bool = True,
    ) -> None:
        """Add or edit articles, for a caller that has the stamps."""
        if not (arriving := changing_among(batch, stored)):
            return
        turns = self._arrivals(arriving, stored, arrived or {})
        leaving = stored.keys() & turns.keys()
        if rehearsal:
            placements = self._placer.place_rehearsed(rehearsal, arriving, leaving, turns)
        else:
            placements = self._placer.place(arriving, leaving, arrived=turns)
        edits = {each.id: each.sketch for each in arriving if each.id in leaving}
        if self.hand_over(Departure(edited=edits, placed=_stories_in(placements))):
            placements = self._placer.place(arriving, leaving, arrived=turns)
        self.commit(Change(placements, arriving, edited=leaving, is_news=is_news))

    def rehearse(self, batch: Sequence[Prepared], earlier: Rehearsal | None = None) -> Rehearsal:
        """Place the batch and store nothing. That needs no lease, only the earlier turns over."""
        stored = self.stamps_of(batch)
        arriving = changing_among(batch, stored)
        turns = self._arrivals(arriving, stored, {})
        leaving = stored.keys() & turns.keys()
        return self._placer.rehearse(self.turn - 1, arriving, leaving, turns, earlier)

    def delete(self, ids: Collection[str]) -> None:
        self.hand_over(Departure(deleted=set(ids)))
        self.commit(Change(self._placer.place(leaving=ids), deleted=ids))

    def hand_over(self, departure: Departure) -> bool:
        """Before articles leave their stories. Returns whether that has written any article."""
        if not (self.is_live and departure.ids):
            return False
        if heirs := hand_over(self._placer, departure, self.turn, self.confirm_sole_writer):
            self.regroup(heirs)
        return bool(heirs)

    def regroup(self, ids: Collection[str], arriving_now: Collection[str] = ()) -> None:
        """Place stored articles again, and stamp them with this turn.

        Monitors will take those that are `arriving_now` for new.
        """
        arrived = dict.fromkeys(arriving_now, self.turn)
        self.commit(Change(self._placer.place(named=set(ids), arrived=arrived)))

    def restamp(self, batch: Sequence[Prepared]) -> None:
        """Like `regroup`, for stored articles that were prepared ahead of the turn.

        One that was edited since is prepared again.
        """
        stored = self.stamps_of(batch)
        same = [each for each in batch if each.digest == stored.get(each.id, {}).get("digest")]
        self.commit(Change(self._placer.place(named=set(stored)), ready=same))

    def move_misplaced(self, ids: Collection[str]) -> None:
        """Like `regroup`, but what stays as it is stored is not written again."""
        placements = self._placer.place(named=set(ids))
        stored = self.store.engine.get(self.index.name, list(placements), ["story", "witness"])
        moving = {id_: new for id_, new in placements.items() if new | stored[id_] != new}
        self.commit(Change(moving))

    def commit(self, change: Change) -> None:
        """Store it, and then the articles whose stamps it has outdated, until there are none."""
        while outdated := self._send(change):
            change = Change(self._placer.place(named=outdated))

    def _send(self, change: Change) -> set[str]:
        """Stamp, send and refresh, so that the next lookup sees it. Returns what that outdates."""
        engine, index, placements = self.store.engine, self.index.name, change.placements
        stories = _stories_in(placements)
        stampers = [
            each(self.store, self.index, stories, change.arriving, change.deleted)
            for each in STAMPERS
        ]
        moved = sorted(placements.keys() - {each.id for each in change.arriving})
        read = [*moved, *change.edited] if self.is_live else moved
        stored = engine.get(index, read, (*KEPT_FIELDS, *COMPARED_STAMPS))
        revisions = Revisions(self.store, self.turn, stored)

        def put(article: Prepared, **kept: int) -> bytes:
            if not self.index.format.has("readings"):
                article = article.amended(format1_text_fields(article.article()))
            for stamper in stampers:
                article = stamper.stamp(article)
            fields = kept | placements[article.id] | {"turn": self.turn}
            if article.origin:
                fields["origin"] = article.origin
            revised = revisions.note(article, change.is_news) if self.is_live else article.revised
            if revised:
                fields["revised"] = revised
            return put_in_turn(index, article.id, article.finished(fields), self.turn)

        moves = {
            each.id: put(each, arrived=stored[each.id]["arrived"])
            for each in self._prepared_again(
                [stored[id_] for id_ in moved if id_ in stored], change.ready
            )
        }
        puts = [*map(put, change.arriving)]
        deletes = [delete_in_turn(index, article_id, self.turn) for article_id in change.deleted]

        self.confirm_sole_writer()
        revisions.save()
        if change.deleted and self.is_live:
            delete_revisions(self.store, change.deleted)
        # In this order, whatever is left undone can be found again: a follower by the witnesses
        # that stay with it, and a move by the arrival that is still missing.
        for witnesses in (False, True):
            engine.bulk(moves[id_] for id_ in moves if placements[id_]["witness"] == witnesses)
        engine.parallel_bulk([*puts, *deletes])
        engine.refresh(index)
        return {article_id for stamper in stampers for article_id in stamper.outdated()}

    def _prepared_again(
        self, documents: Sequence[Json], ready: Collection[Prepared]
    ) -> list[Prepared]:
        """For a move, since a partial update would erase the fields left out of `_source`."""
        again = {each.id: each for each in ready}
        others = [
            article_in(each, self.store.zone) for each in documents if each["id"] not in again
        ]
        again |= {each.id: each for each in prepare_all(others, self.segmenter)}
        return [
            again[each["id"]]._replace(origin=each.get("origin"), revised=each.get("revised"))
            for each in documents
        ]

    @property
    def _placer(self) -> Placer:
        return Placer(self.store, self.index)

    def _arrivals(
        self, arriving: Sequence[Prepared], stored: Mapping[str, Json], elsewhere: Mapping[str, int]
    ) -> dict[str, int]:
        return {
            each.id: elsewhere.get(each.id, stored.get(each.id, {}).get("arrived", self.turn))
            for each in arriving
        }


def _stories_in(placements: Placements) -> dict[str, int]:
    return {article_id: fields["story"] for article_id, fields in placements.items()}

"""Changing one version of the index of articles: placing them in stories, and storing them."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS, article_in
from corpus.format1 import format1_text_fields
from corpus.words import Segmenter, segmenter_for
from engine.connection import Json
from engine.dictionary import user_words
from engine.fencing import delete_in_turn, put_in_turn
from engine.store import IndexVersion, Store
from indexer.outcomes import Outcome, changing_among, outcomes_of
from indexer.placing import Placer, Rehearsal
from indexer.prepared import Prepared, prepare
from indexer.tones.stamping import ToneStamps

# What cannot be derived again.
KEPT_FIELDS = (*ARTICLE_FIELDS, "arrived", "origin")


@dataclass(frozen=True)
class IndexWriter:
    """Changes one version of the index, which nobody else may be writing."""

    store: Store
    index: IndexVersion
    turn: int
    confirm_sole_writer: Callable[[], None] = lambda: None
    """Called before each change."""

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_for(user_words(self.store, self.index))

    def put(
        self, batch: Sequence[Prepared], arrived: Mapping[str, int] | None = None
    ) -> Counter[Outcome]:
        """`arrived` gives the turn in which an article first came in, if that was elsewhere."""
        stored = self.stamps_of(batch)
        self.put_over(stored, batch, arrived)
        return outcomes_of(batch, stored)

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
    ) -> None:
        """Like `put`, for a caller that has the stamps."""
        if not (arriving := changing_among(batch, stored)):
            return
        turns = self._arrivals(arriving, stored, arrived or {})
        leaving = stored.keys() & turns.keys()
        if rehearsal:
            self.commit(self._placer.place_again(rehearsal, arriving, leaving, turns), arriving)
        else:
            self.commit(self._placer.place(arriving, leaving, arrived=turns), arriving)

    def rehearse(self, batch: Sequence[Prepared]) -> Rehearsal:
        """Place the batch and store nothing. That needs no lease, only the earlier turns over."""
        stored = self.stamps_of(batch)
        arriving = changing_among(batch, stored)
        turns = self._arrivals(arriving, stored, {})
        return self._placer.rehearse(self.turn - 1, arriving, stored.keys() & turns.keys(), turns)

    def delete(self, ids: Collection[str]) -> None:
        self.commit(self._placer.place(leaving=ids), deleted=ids)

    def regroup(self, ids: Collection[str], arriving_now: Collection[str] = ()) -> None:
        """Place stored articles again, and stamp them with this turn.

        Monitors will take those that are `arriving_now` for new.
        """
        arrived = dict.fromkeys(arriving_now, self.turn)
        self.commit(self._placer.place(named=set(ids), arrived=arrived))

    def move_misplaced(self, ids: Collection[str]) -> None:
        """Like `regroup`, but what stays as it is stored is not written again."""
        placements = self._placer.place(named=set(ids))
        stored = self.store.engine.get(self.index.name, list(placements), ["story", "witness"])
        self.commit({id_: new for id_, new in placements.items() if new | stored[id_] != new})

    def commit(
        self,
        placements: Mapping[str, Json],
        arriving: Collection[Prepared] = (),
        deleted: Collection[str] = (),
    ) -> None:
        """Store the placed articles, and refresh so that the next lookup sees them."""
        engine, index = self.store.engine, self.index.name
        placed = {article_id: fields["story"] for article_id, fields in placements.items()}
        tones = ToneStamps(self.store, self.index, placed, arriving, deleted)

        def put(article: Prepared, **kept: int) -> bytes:
            if self.index.meta["format"] == 1:
                article = article.amended(format1_text_fields(article.article()))
            fields = kept | placements[article.id] | {"turn": self.turn}
            if article.origin:
                fields["origin"] = article.origin
            return put_in_turn(index, article.id, tones.stamp(article).finished(fields), self.turn)

        # A partial update would erase the fields left out of `_source`, so an article that only
        # changes story is prepared again.
        def move(document: Json) -> bytes:
            again = prepare(article_in(document, self.store.zone), self.segmenter)
            return put(again._replace(origin=document.get("origin")), arrived=document["arrived"])

        moved_ids = sorted(placements.keys() - {each.id for each in arriving})
        moves = {id_: move(each) for id_, each in engine.get(index, moved_ids, KEPT_FIELDS).items()}
        deletes = [delete_in_turn(index, article_id, self.turn) for article_id in deleted]
        self.confirm_sole_writer()
        # In this order, whatever is left undone can be found again: a follower by the witnesses
        # that stay with it, and a move by the arrival that is still missing.
        for witnesses in (False, True):
            engine.bulk(moves[id_] for id_ in moves if placements[id_]["witness"] == witnesses)
        engine.parallel_bulk([*map(put, arriving), *deletes])
        engine.refresh(index)
        if outdated := tones.outdated():
            self.regroup(outdated)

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

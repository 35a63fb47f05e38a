"""Keeping what people put on a story when the article that it names leaves.

Flags, corrections and decisions name an heir before the article goes. The heir is in the same
story then, so a write that is killed in between has changed nothing that anybody sees.

The heir is the closest copy that stays. A merged-in story is asked only when the article's own
has nobody left, so that undoing the merge still gives each half what is its own.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from math import inf

from corpus.article import key_of
from corpus.reprints.decisions import closeness, layered
from corpus.reprints.grouping import MAX_WITNESSES, group, merge
from corpus.reprints.sketch import Sketch
from engine.clock import turn_at
from engine.records import Records
from indexer.stories.decision_records import Decision
from indexer.stories.flags import MAX_NAMED, StoredAct
from indexer.stories.lookups import ids_among
from indexer.stories.neighbourhood import Neighbourhood
from indexer.stories.placing import Placer
from indexer.stories.reach import Reaching
from indexer.subjects.records import MentionCorrection
from indexer.tones.corrections import Correction

_CORRECTIONS: Sequence[type[Reaching]] = (Correction, MentionCorrection)


@dataclass(frozen=True)
class Departure:
    """What a write is about to do to stored articles."""

    deleted: Collection[str] = frozenset()
    split_off: Collection[str] = frozenset()
    edited: Mapping[str, Sketch] = field(default_factory=dict)
    """With their new texts."""
    placed: Mapping[str, int] = field(default_factory=dict)
    """The stories that the edits put articles in."""

    @property
    def ids(self) -> set[str]:
        return {*self.deleted, *self.split_off, *self.edited}


@dataclass(frozen=True)
class Kin:
    ids: list[str]
    """The closest first."""
    since: int
    """The turn of the merge that brought them into the article's story, or 0."""

    @property
    def heir(self) -> str:
        return self.ids[0]


class Heirs:
    def __init__(self, near: Neighbourhood, departure: Departure, wanted: Collection[str]) -> None:
        """Reads the stories of the `wanted` articles, into a neighbourhood that is still empty."""
        self._near, self._departure = near, departure
        self._staying = cache(self._staying_after)
        near.grow((), set(), wanted)
        self._group()
        own, touched = self._staying(inf, 0), departure.ids
        bare = (id_ for id_ in wanted if id_ in own and all(s.id in touched for s in own[id_]))
        if near.add_followers({near.members[id_].story for id_ in bare}):
            self._group()

    def of(self, article_id: str, until: float = inf) -> Kin | None:
        """None if it leaves nobody behind. Decisions after the turn `until` are set aside."""
        edited, own = self._departure.edited, self._near.members[article_id].sketch

        def claim(copy: Sketch) -> tuple[bool, tuple[float, bool], bool]:
            return copy.id not in edited, closeness(own, edited.get(copy.id, copy)), copy is own

        for since in self._merges(until):
            if staying := self._staying(until, since)[article_id]:
                kin = Kin([each.id for each in sorted(staying, key=claim, reverse=True)], since)
                stays = article_id in edited and self._story(article_id) == self._story(kin.heir)
                return None if stays else kin
        return None

    def _group(self) -> None:
        near = self._near
        sketches = [member.sketch for member in near.members.values()]
        by_rule = group(sketches, near.decisions, near.rule, near.bystanders())
        self._groups = merge(by_rule, near.decisions)
        self._layers = [record.layer for record in near.standing() if record.turn]
        self._staying.cache_clear()

    def _merges(self, until: float) -> Iterator[int]:
        turns = (each.turn for each in self._layers if each.kind == "merge" and each.turn <= until)
        return chain([0], sorted(turns))

    def _staying_after(self, until: float, last_merge: int) -> dict[str, list[Sketch]]:
        """For each article, the first that stay in its story as those decisions make it."""
        limit = {"split": until, "merge": last_merge}
        layers = [each for each in self._layers if each.turn <= limit[each.kind]]
        gone = {*self._departure.deleted, *self._departure.split_off}
        staying: dict[str, list[Sketch]] = {}
        for story in layered(self._groups, layers, self._near.arrived):
            left = (each for each in story if each.id not in gone)
            first = sorted(left, key=lambda each: each.id in self._departure.edited)[:MAX_WITNESSES]
            staying |= {each.id: first for each in story}
        return staying

    def _story(self, article_id: str) -> int:
        return self._departure.placed.get(article_id, self._near.members[article_id].story)


def hand_over(
    placer: Placer, departure: Departure, turn: int, before_a_change: Callable[[], None]
) -> set[str]:
    """Returns the articles that must be placed again, since a correction or decision names them."""
    store, leaving = placer.store, departure.ids
    acts = Records(store, StoredAct).holding("article_ids", leaving)
    corrections = [
        each
        for model in _CORRECTIONS
        for each in Records(store, model).holding("articles", leaving)
        if each.scope == "story"
    ]
    # A split is one more layer, and takes nothing from the earlier ones.
    decisions = Records(store, Decision).holding("articles", leaving - {*departure.split_off})
    decisions = [each for each in decisions if each.turn and not each.undone]
    named = {id_ for each in acts for id_ in each.article_ids}
    named.update(*(each.articles for each in corrections), *(each.articles for each in decisions))
    if not (named and _may_part(placer, departure)):
        return set()

    stored = ids_among(store.engine, placer.index.name, named)
    heirs = Heirs(placer.neighbourhood(), departure, stored & leaving)
    estate = _Estate(departure, heirs, stored, turn)
    acts = [passed for each in acts for passed in estate.act(each)]
    corrections = [each for each in map(estate.correction, corrections) if each not in corrections]
    decisions = [each for each in map(estate.decision, decisions) if each not in decisions]
    before_a_change()
    Records(store, StoredAct).put(*acts)
    for model in _CORRECTIONS:
        Records(store, model).put(*(each for each in corrections if isinstance(each, model)))
    Records(store, Decision).put(*decisions)
    return estate.to_place


def _may_part(placer: Placer, departure: Departure) -> bool:
    """Most edits leave every article in its story."""
    if not departure.edited:
        return True
    stored = placer.store.engine.get(placer.index.name, list(departure.placed), ["story"])
    return any(each["story"] != departure.placed[id_] for id_, each in stored.items())


class _Estate:
    """Gives each record as it must be once the articles have left."""

    def __init__(self, departure: Departure, heirs: Heirs, stored: set[str], turn: int) -> None:
        self._departure, self._heirs, self._stored, self._turn = departure, heirs, stored, turn
        self._leaving = departure.ids & stored
        self.to_place: set[str] = set()

    def act(self, record: StoredAct) -> Iterator[StoredAct]:
        holder = next((id_ for id_ in record.article_ids if id_ in self._stored), "")
        if holder not in self._leaving:
            return
        # The deleted stay named, so that it holds again if they are imported again.
        gone = tuple(filter(self._is_gone, record.article_ids))
        if not (kin := self._kin(holder, put_at=turn_at(record.act.at))):
            if holder in gone:  # The other names are in other stories by now.
                yield record.but(article_ids=gone)
            return
        passed = record.but(article_ids=(kin.heir, *gone)[:MAX_NAMED], inherited_in=self._turn)
        was_put_on_it = holder == record.article_ids[0] and not record.inherited_in
        if holder in self._departure.split_off and was_put_on_it and not _dismisses(record):
            passed = passed.but(id=f"{record.act.id}-{key_of(kin.heir):016x}")  # Both keep it.
        yield passed

    def correction(self, record: Reaching) -> Reaching:
        named = set(record.articles)
        for article_id in sorted(named & self._leaving):
            if kin := self._kin(article_id, put_at=record.turn):
                # One that is named already is placed again too: a kill may have left it unstamped.
                staying = (id_ for id_ in kin.ids if id_ in named and id_ not in self._leaving)
                heir = next(staying, kin.heir)
                named.add(heir)
                self.to_place.add(heir)
                if article_id in self._departure.edited:
                    named.remove(article_id)
        return record.but(articles=sorted(named))

    def decision(self, record: Decision) -> Decision:
        layer = record.layer
        side = self._side_of_split if layer.kind == "split" else self._side_of_merge
        moved, stayed = (side(each, layer.turn) for each in (layer.moved, layer.stayed))
        if (articles := [*moved, *stayed]) != record.articles:
            self.to_place.update(moved[:1], stayed[:1])
        return record.but(articles=articles, moved=len(moved))

    def _side_of_merge(self, ids: Sequence[str], turn: int) -> list[str]:
        """The first that exists is the one that counts."""
        holder = next((id_ for id_ in ids if id_ in self._stored), "")
        kin = self._heirs.of(holder, until=turn - 1) if holder in self._leaving else None
        named = [*(kin.ids[:1] if kin else ()), *self._unchanged(ids, turn - 1)]
        return list(dict.fromkeys(named))[:MAX_WITNESSES]

    def _side_of_split(self, ids: Sequence[str], turn: int) -> list[str]:
        """Any that exists will do, to compare later copies with."""
        named = self._unchanged(ids, turn)
        if not all(map(self._is_gone, named)):
            return named
        kins = (self._heirs.of(id_, until=turn) for id_ in ids if id_ in self._leaving)
        return list(dict.fromkeys([*(kin.heir for kin in kins if kin), *named]))

    def _unchanged(self, ids: Sequence[str], until: int) -> list[str]:
        """Without those that an edit takes from their copies."""
        edited = self._departure.edited
        return [id_ for id_ in ids if not (id_ in edited and self._heirs.of(id_, until))]

    def _kin(self, article_id: str, put_at: float) -> Kin | None:
        """A split that reverses a merge takes back what its half had before the merge."""
        kin = self._heirs.of(article_id)
        is_taken_back = kin and article_id in self._departure.split_off and kin.since > put_at
        return None if is_taken_back else kin

    def _is_gone(self, article_id: str) -> bool:
        return article_id not in self._stored or article_id in self._departure.deleted


def _dismisses(record: StoredAct) -> bool:
    """What is split off is another story, which nobody has dismissed."""
    return record.act.flag == "irrelevant"

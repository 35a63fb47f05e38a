"""What articles were before an edit or a correction, kept so that it can still be searched.

A monitor asks these whether a story matched before. An article's `revised` is the turn of its last
change that a search could notice, and a revision's `since` the turn from which it had held.
"""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property

import orjson

from corpus.article import key_of
from corpus.document import article_in, searched_fields
from corpus.text.reposts import reposted_text
from engine.clock import WriteClock, turn_at
from engine.connection import Json
from engine.gateway import put_action
from engine.records import remove_matching
from engine.store import Store
from indexer.subjects.stamping import REACHED_BY
from indexer.writing.prepared import Prepared

KIND = "revisions"
REVISIONS_KEPT = timedelta(days=30)
_MENTION_STAMPS = ("mentions", "judged_in")
COMPARED_STAMPS = ("tone", "tone_by", REACHED_BY, *_MENTION_STAMPS)


class Revisions:
    """Of one write to the live index."""

    def __init__(self, store: Store, turn: int, stored: Mapping[str, Json]) -> None:
        """`stored` has the documents that are about to be overwritten, with `COMPARED_STAMPS`."""
        self._store, self._turn, self._stored = store, turn, stored
        self._actions: list[bytes] = []

    def note(self, new: Prepared, is_news: bool) -> int | None:
        """The `revised` to store it with. A change that is no news leaves that as it is."""
        if not (old := self._stored.get(new.id)):
            return None
        revised: int | None = old.get("revised")
        if revised and revised in self._failed_turns:
            return self._turn  # A monitor's mark may have passed that turn before it could be seen.
        document = orjson.loads(new.document)
        # Where the model guesses otherwise of the same words, it is the model that has changed.
        guessed = old.get("tone_by", "model") == document["tone_by"] == "model"
        same_tone = guessed or old.get("tone") == document["tone"]
        # Likewise, under the same corrections it is a subject's names that have changed.
        same_mentions = any(
            old.get(each) == document.get(each) for each in ("mentions", REACHED_BY)
        )
        if same_tone and same_mentions and self._searched(old) == self._searched(document):
            return revised
        if old["arrived"] in self._failed_turns:
            return revised  # Nobody has heard of it yet. Mending makes it an arrival.
        if (since := max(old["arrived"], revised or 0)) < self._turn:
            self._keep(old, old.get("tone", document["tone"]), since)
        return self._turn if is_news else revised

    def save(self) -> None:
        """Before the articles are overwritten. If they never are, these only repeat them."""
        if self._actions:
            self._store.engine.bulk(self._actions)
            self._store.engine.refresh(self._store.index(KIND))
            self._actions.clear()

    @cached_property
    def _failed_turns(self) -> list[int]:
        return WriteClock(self._store).failed_turns()

    def _searched(self, document: Json) -> tuple[object, ...]:
        it = article_in(document, self._store.zone)
        texts = it.title, it.content, reposted_text(it.extra)
        return *texts, it.source, it.author, it.category, it.tags, it.published_at

    def _keep(self, old: Json, tone: str, since: int) -> None:
        article = article_in(old, self._store.zone)
        revision = {"article_id": article.id, "since": since, "until": self._turn, "tone": tone}
        revision |= {each: old[each] for each in _MENTION_STAMPS if each in old}
        key = f"{self._turn}-{key_of(article.id):016x}"
        self._actions.append(
            put_action(self._store.index(KIND), key, revision | searched_fields(article))
        )


def delete_revisions(store: Store, article_ids: Collection[str]) -> None:
    remove_matching(store, KIND, {"terms": {"article_id": sorted(article_ids)}})


def expire_revisions(store: Store) -> None:
    limit = turn_at(datetime.now(UTC) - REVISIONS_KEPT)
    remove_matching(store, KIND, {"range": {"until": {"lt": limit}}})

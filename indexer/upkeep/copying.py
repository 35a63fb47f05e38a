"""Copying stored articles into another index, which derives everything about them anew."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from corpus.article import Article
from corpus.document import article_in
from engine.connection import Json
from engine.dictionary import user_words
from engine.store import Store
from indexer.subjects.records import roster_of
from indexer.writing.batches import BATCH_ARTICLES, prepared_batches
from indexer.writing.index_writer import KEPT_FIELDS, IndexWriter

_ARTICLES_A_READ = 250
_TURNS_A_READ = 10_000


@dataclass(frozen=True)
class Stretch:
    """The articles that arrived in a run of turns."""

    after: int
    until: int

    @property
    def query(self) -> Json:
        return {"range": {"arrived": {"gt": self.after, "lte": self.until}}}


def stretches(store: Store, index: str, after: int) -> Iterator[Stretch]:
    """In order of arrival, each of about a batch. That is nearly the order on disk, too."""
    store.engine.refresh(index)
    listing: Json = {"size": _TURNS_A_READ, "sources": [{"turn": {"terms": {"field": "arrived"}}}]}
    while True:
        body = {"size": 0, "aggs": {"turns": {"composite": listing | {"after": {"turn": after}}}}}
        if not (turns := store.engine.search(index, body)["aggregations"]["turns"]["buckets"]):
            return
        articles = 0
        for turn in turns:
            articles += turn["doc_count"]
            if articles >= BATCH_ARTICLES or turn is turns[-1]:
                yield Stretch(after, turn["key"]["turn"])
                after, articles = turn["key"]["turn"], 0


def stored_articles(store: Store, index: str, query: Json | None = None) -> Iterator[Json]:
    """What is kept of each article when its index is made anew."""
    store.engine.refresh(index)
    body = {"query": query or {"match_all": {}}, "_source": KEPT_FIELDS}
    return (hit["_source"] for hit in store.engine.scan(index, body, _ARTICLES_A_READ))


def copy_articles(
    writer: IndexWriter, documents: Iterable[Json], on_progress: Callable[[int], None]
) -> None:
    """Each article keeps its turns of arrival and revision, so monitors do not take it for new."""
    arrived: dict[str, int] = {}
    stamps: dict[str, Json] = {}

    def articles() -> Iterator[Article]:
        for document in documents:
            arrived[document["id"]] = document["arrived"]
            stamps[document["id"]] = {
                "origin": document.get("origin", {}),
                "revised": document.get("revised"),
            }
            yield article_in(document, writer.store.zone)

    words, roster = user_words(writer.store, writer.index), partial(roster_of, writer.store)
    with closing(prepared_batches(articles(), words, roster=roster)) as batches:
        for batch, _ in batches:
            # An article that is deleted and written again meanwhile can come twice.
            turns = {each.id: arrived.pop(each.id) for each in batch if each.id in arrived}
            own = {article_id: stamps.pop(article_id) for article_id in turns}
            writer.put([each._replace(**own.get(each.id, {})) for each in batch], turns)
            on_progress(len(batch))

"""The articles, asked of the engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from more_itertools import chunked

from corpus.document import ARTICLE_FIELDS, StoredArticle
from corpus.text.folding import fold
from corpus.text.words import segmenter_for
from engine.connection import Json
from engine.dictionary import user_words
from engine.store import Store
from recommend.sources import CARD_FIELDS, NEVER, Candidate, Card

MAX_TERMS = 10_000
"""Few enough for one terms query and one page of hits."""
_COMPARED_CHARS = 20_000


@dataclass(frozen=True)
class EngineCatalogue:
    store: Store
    published_by: int | None = None
    """Searches leave out later articles. Only a replay sets it."""

    def cards(self, ids: Collection[str]) -> dict[str, Card]:
        documents = self.store.engine.get(self._index, list(ids), CARD_FIELDS)
        return {key: Card.from_document(document) for key, document in documents.items()}

    def articles(self, ids: Collection[str]) -> dict[str, tuple[StoredArticle, Card]]:
        fields = (*ARTICLE_FIELDS, *CARD_FIELDS, "simhash")
        return {
            key: (
                StoredArticle.from_document(document, self.store.zone),
                Card.from_document(document),
            )
            for key, document in self.store.engine.get(self._index, list(ids), fields).items()
        }

    def stories(self, ids: Collection[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for some in chunked(ids, MAX_TERMS):
            found |= self._ids_and_stories({"terms": {"id": some}})
        return found

    def copies(self, source: Card) -> list[str]:
        """The ids in the source's story, up to the engine's window."""
        return sorted({source.id, *self._ids_and_stories({"term": {"story": source.story}})})

    def words(self, text: str) -> list[str]:
        """Cut as the live index cuts."""
        dictionary = user_words(self.store, self.store.live("articles"))
        return segmenter_for(dictionary).words(fold(text[:_COMPARED_CHARS]))

    def worded_like(self, source: Card, hidden: Collection[int], size: int) -> list[Candidate]:
        words = self.words(source.pasted_text or self._text_of(source.id))
        like = " ".join([word for word in words if len(word) > 1] or words)
        if not like:
            return []
        # The default minimum frequencies would starve short posts and small indexes.
        options = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
        query = {"fields": ["text_words"], "like": like, "max_query_terms": 40} | options
        return [
            Candidate(card.id, card.story, score, "wording")
            for card, score in self._best([{"more_like_this": query}], hidden, size)
        ]

    def weighing(self, words: Collection[str], hidden: Collection[int], size: int) -> list[Card]:
        return [card for card, _ in self._best([*map(_weight_of, words)], hidden, size)]

    def covering(
        self, points: Mapping[str, int], hidden: Collection[int], size: int, doubled: range = NEVER
    ) -> list[tuple[Card, float]]:
        clauses: list[Json] = [
            {"constant_score": {"filter": _weight_of(word), "boost": boost}}
            for word, boost in points.items()
        ]
        if clauses and doubled:
            then = {"range": {"newest": {"lte": -doubled.start, "gt": -doubled.stop}}}
            again = {"should": clauses, "minimum_should_match": 1, "filter": then}
            clauses = [*clauses, {"bool": again}]
        return self._best(clauses, hidden, size)

    def newest(self, hidden: Collection[int], size: int) -> list[Candidate]:
        best = self._best([{"match_all": {}}], hidden, size)
        return [Candidate(card.id, card.story, 0.0, "newest") for card, _ in best]

    @property
    def _index(self) -> str:
        return self.store.index("articles")

    def _text_of(self, article_id: str) -> str:
        found = self.store.engine.get(self._index, [article_id], ["title", "content"])
        return "".join(f"{each['title']}\n{each['content']}" for each in found.values())

    def _ids_and_stories(self, query: Json) -> dict[str, int]:
        # Doc values spare the engine from unpacking each article's text.
        search = {
            "query": {"constant_score": {"filter": query}},
            "size": MAX_TERMS,
            "stored_fields": "_none_",
            "docvalue_fields": ["id", "story"],
        }
        hits = self.store.engine.search(self._index, search)["hits"]["hits"]
        return {hit["fields"]["id"][0]: hit["fields"]["story"][0] for hit in hits}

    def _best(
        self, any_of: list[Json], hidden: Collection[int], size: int
    ) -> list[tuple[Card, float]]:
        if not any_of:
            return []
        unwanted: list[Json] = [{"terms": {"story": some}} for some in chunked(hidden, MAX_TERMS)]
        if self.published_by is not None:
            unwanted.append({"range": {"newest": {"lt": -self.published_by}}})
        search = {
            "query": {"bool": {"should": any_of, "minimum_should_match": 1, "must_not": unwanted}},
            "collapse": {"field": "story"},
            "sort": ["_score", "newest", "key"],
            "size": size,
            "track_total_hits": False,
            "_source": CARD_FIELDS,
        }
        hits = self.store.engine.search(self._index, search)["hits"]["hits"]
        return [(Card.from_document(hit["_source"]), hit["sort"][0]) for hit in hits]


def _weight_of(word: str) -> Json:
    return {"rank_feature": {"field": f"keywords.{word}", "linear": {}}}

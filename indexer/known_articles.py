"""The articles that an import's rows may turn out to be: stored ones, and those on their way."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from corpus.article import Article, key_of
from corpus.document import ARTICLE_FIELDS, digest_of
from corpus.versions import page_key_of
from engine.store import Store

# A page with more articles is a thread of comments, whose rows are not compared with each other.
MOST_ON_A_PAGE = 5


def stored_unchanged(store: Store, articles: Sequence[Article]) -> list[bool]:
    """Whether each is searchable just as it is. No stored text is read for this."""
    ids = list({article.id for article in articles})
    body = {"query": {"terms": {"id": ids}}, "size": len(ids), "sort": ["_doc"]}
    body |= {"stored_fields": "_none_", "docvalue_fields": ["id", "digest_key"]}
    hits = store.engine.search(store.index("articles"), body)["hits"]["hits"]
    keys = {hit["fields"]["id"][0]: hit["fields"].get("digest_key") for hit in hits}
    return [each.id in keys and keys[each.id] == [key_of(digest_of(each))] for each in articles]


class KnownArticles:
    def __init__(self, store: Store, ids: Collection[str], pages: Mapping[str, int]) -> None:
        """`pages` gives, by id, where to look for an article that is not stored under that id."""
        self._by_id: dict[str, Article] = {}
        self._on_page: dict[int, set[str]] = {}
        self._threads: set[int] = set()
        index = store.index("articles")
        stored = store.engine.get(index, list(ids), ARTICLE_FIELDS)
        documents = list(stored.values())
        if few := self._pages_with_few(store, {pages[id_] for id_ in pages.keys() - stored.keys()}):
            body = {"query": {"terms": {"page": few}}, "_source": ARTICLE_FIELDS}
            found = store.engine.search(index, body | {"size": MOST_ON_A_PAGE * len(few)})
            documents = [hit["_source"] for hit in found["hits"]["hits"]] + documents
        self.add(map(Article.model_validate, documents))

    def add(self, articles: Iterable[Article]) -> None:
        for article in articles:
            if (before := self._by_id.get(article.id)) and (page := page_key_of(before)):
                self._on_page[page].discard(article.id)
            self._by_id[article.id] = article
            if page := page_key_of(article):
                self._on_page.setdefault(page, set()).add(article.id)

    def get(self, article_id: str) -> Article | None:
        return self._by_id.get(article_id)

    def on_page(self, page: int) -> list[Article]:
        ids = self._on_page.get(page, set())
        is_thread = page in self._threads or len(ids) > MOST_ON_A_PAGE
        return [] if is_thread else [self._by_id[each] for each in sorted(ids)]

    def _pages_with_few(self, store: Store, pages: Collection[int]) -> list[int]:
        if not pages:
            return []
        body = {
            "size": 0,
            "query": {"terms": {"page": list(pages)}},
            "aggs": {"pages": {"terms": {"field": "page", "size": len(pages)}}},
        }
        buckets = store.engine.search(store.index("articles"), body)["aggregations"]["pages"]
        counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets["buckets"]}
        self._threads = {page for page, count in counts.items() if count > MOST_ON_A_PAGE}
        return sorted(counts.keys() - self._threads)

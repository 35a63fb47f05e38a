"""The articles that an import's rows may turn out to be: stored ones, and those on their way."""

from collections.abc import Collection, Iterable

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS
from corpus.versions import page_key_of
from engine.store import Store

# A page with more articles is a thread of comments, whose rows are not compared with each other.
MOST_ON_A_PAGE = 5


class KnownArticles:
    def __init__(self, store: Store, ids: Collection[str], pages: Collection[int]) -> None:
        self._by_id: dict[str, Article] = {}
        self._on_page: dict[int, set[str]] = {}
        self._threads: set[int] = set()
        index = store.index("articles")
        documents = list(store.engine.get(index, list(ids), ARTICLE_FIELDS).values())
        if few := self._pages_with_few(store, pages):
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

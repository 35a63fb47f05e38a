"""Looking up one article."""

from corpus.article import Article
from corpus.document import StoredArticle
from corpus.errors import NotFound
from search.service import Service


class ArticleView(Article):
    story_id: str
    simhash: str


def find_article(service: Service, article_id: str) -> ArticleView:
    index = service.store.index("articles")
    found = service.store.engine.get(index, [article_id]) if article_id else {}
    if not found:
        raise NotFound(f"There is no article with the id {article_id!r}.")
    return view_of(service, StoredArticle.from_document(found[article_id]))


def view_of(service: Service, stored: StoredArticle) -> ArticleView:
    fields = dict(stored.article.in_zone(service.zone))
    return ArticleView.model_construct(**fields, story_id=stored.story_id, simhash=stored.simhash)

"""Looking up one article."""

from pydantic import Field

from corpus.article import Article
from corpus.document import TONE_AND_HEAT_FIELDS, StoredArticle
from corpus.errors import NotFound
from corpus.tone import Tone, ToneBy
from phrases import say
from search.service import Service


class ArticleView(Article):
    story_id: str
    simhash: str
    tone: Tone | None = Field(default=None, description="Null until an upgrade has finished.")
    tone_by: ToneBy | None = None
    reposts: int | None = None
    comments: int | None = None
    likes: int | None = None
    views: int | None = None
    engagement: int = Field(default=0, description="Reposts, comments and likes together.")


def find_article(service: Service, article_id: str) -> ArticleView:
    index = service.store.index("articles")
    found = service.store.engine.get(index, [article_id]) if article_id else {}
    if not found:
        raise NotFound(say("article_error.missing", id=article_id))
    return view_of(service, StoredArticle.from_document(found[article_id], service.zone))


def view_of(service: Service, stored: StoredArticle) -> ArticleView:
    fields = dict(stored.article.in_zone(service.zone))
    fields |= {field: getattr(stored, field) for field in TONE_AND_HEAT_FIELDS}
    return ArticleView.model_construct(**fields, story_id=stored.story_id, simhash=stored.simhash)

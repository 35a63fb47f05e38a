"""Articles with chosen stories and keywords, and events at chosen minutes."""

from datetime import UTC, datetime, timedelta

from corpus.article import Article, key_of
from engine.gateway import put_action
from recommend.batch import Batch
from recommend.events import Event
from recommend.runners import DuckDbRunner
from recommend.trails import Act
from tests.planting import document_of

START = datetime(2024, 3, 1, tzinfo=UTC)


def at(minute):
    return START + timedelta(minutes=minute)


def document(article_id, title="公告", story=None, keywords=None, **fields):
    made = document_of(Article(id=article_id, title=title, **fields))
    made["story"] = key_of(story or article_id)
    return made if keywords is None else made | {"keywords": keywords}


def put(store, documents):
    index = store.index("articles")
    store.engine.bulk(put_action(index, each["id"], each) for each in documents)
    store.engine.refresh(index)


def event(reader, article_id, minute=0, action="view"):
    return Event(user_id=reader, item_id=article_id, action=action, timestamp=at(minute))


def views(reader, article_ids, minute=0):
    """One a minute."""
    return [event(reader, each, minute + n) for n, each in enumerate(article_ids)]


def acts_of(events):
    return [Act(each.millis, each.user_id, each.item_id, each.action, 1) for each in events]


def batch_scores(folder, events, settings, cards=(), runner=None):
    """The formula's result as {(article, neighbour): score}."""
    batch = Batch(folder, lambda _: {card.id: card for card in cards})
    batch.add(acts_of(events))
    return {
        (articles[0], neighbour): score
        for articles, found in batch.neighbours(settings, runner or DuckDbRunner())
        for neighbour, score in found.scores.items()
    }


def scores_of(recommendations):
    return {each.stored.article.id: each.score for each in recommendations}


def ids_of(response):
    assert response.status_code == 200, response.text
    return [hit["id"] for hit in response.json()["hits"]]

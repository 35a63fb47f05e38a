"""Related reading and feeds, as the API and the pages ask for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from corpus.document import StoredArticle
from corpus.errors import InputError, NotFound
from corpus.text.keywords import keywords_of
from engine.store import Store
from phrases import say
from recommend.catalogue import EngineCatalogue
from recommend.experiments import arm_of, record_impression
from recommend.feed import feed_for, interests_of
from recommend.history import EngineHistory
from recommend.settings import RecommendSettings, Strategy, paced
from recommend.sources import Candidate, Card, ReasonKind
from recommend.strategies import Ranker

MAX_SIZE = 100
TextStrategy = Literal["mlt", "keywords"]

_NO_STORY = -1
_WORDS_IN_A_REASON = 5
_SENTENCES: dict[ReasonKind, str] = {
    "keywords": "Shares the keywords: {}",
    "wording": "Similar wording",
    "also_read": "Readers of this also read",
    "interests": "Matches your interests: {}",
    "similar_readers": "Read by people who read what you read",
    "trending": "Trending",
    "newest": "Recently published",
}


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format(", ".join(self.words))


@dataclass(frozen=True)
class Recommendation:
    stored: StoredArticle
    score: float
    reason: Reason


class Recommender:
    """No list holds the source's story, a story twice, or one that the reader has read."""

    def __init__(self, store: Store, settings: RecommendSettings) -> None:
        self._store = store
        self._settings = settings
        self._catalogue = EngineCatalogue(store)

    def related(
        self,
        article_id: str,
        strategy: Strategy | None = None,
        user_id: str | None = None,
        size: int = 10,
    ) -> list[Recommendation]:
        """With no strategy: the reader's arm while an experiment runs, and else `auto`."""
        if not strategy and user_id and (experiment := self._settings.experiment):
            shown = self.related(article_id, arm_of(experiment, user_id), user_id, size)
            ids = [each.stored.article.id for each in shown]
            record_impression(self._store, experiment, user_id, ids)
            return shown
        source = self._catalogue.cards([article_id]).get(article_id) if article_id else None
        if source is None:
            raise NotFound(say("article_error.missing", id=article_id))
        ranker = self._ranker(user_id, size, source.story)
        return self._explained(ranker.related(source, strategy or "auto"), source.keywords)

    def related_to_text(
        self, text: str, strategy: TextStrategy = "mlt", user_id: str | None = None, size: int = 10
    ) -> list[Recommendation]:
        if not text.strip():
            raise InputError(say("article_error.empty_text"))
        keywords = keywords_of(Counter(self._catalogue.words(text)))
        source = Card("", _NO_STORY, keywords, pasted_text=text)
        return self._explained(self._ranker(user_id, size).related(source, strategy), keywords)

    def feed(self, user_id: str | None, size: int = 10) -> list[Recommendation]:
        ranker = self._ranker(user_id, size)
        interests = interests_of(user_id, self._catalogue, ranker.history, self._settings)
        return self._explained(feed_for(interests, ranker), interests.keywords)

    def _ranker(self, user_id: str | None, size: int, own_story: int = _NO_STORY) -> Ranker:
        history = EngineHistory(self._store, self._settings)
        read = history.stories_read(user_id) if user_id else set()
        settings = paced(self._settings, history.build.pace)
        return Ranker(self._catalogue, history, settings, read | {own_story}, size, user_id)

    def _explained(
        self, candidates: Sequence[Candidate], keywords: Mapping[str, float]
    ) -> list[Recommendation]:
        articles = self._catalogue.articles([each.article_id for each in candidates])
        explained = []
        for article_id, _, score, kind in candidates:
            if article_id in articles:  # It may have been deleted a moment ago.
                stored, card = articles[article_id]
                explained.append(Recommendation(stored, score, _reason(kind, card, keywords)))
        return explained


def _reason(kind: ReasonKind, card: Card, keywords: Mapping[str, float]) -> Reason:
    shared = tuple(word for word in keywords if word in card.keywords)[:_WORDS_IN_A_REASON]
    if kind in ("keywords", "wording"):
        return Reason("keywords" if shared else "wording", shared)
    return Reason(kind, shared if kind == "interests" else ())

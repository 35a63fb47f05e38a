"""The strategies. Each recalls candidates for a source, filters them and ranks them."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from corpus.errors import InputError
from recommend.backing import bar_for
from recommend.blending import blended, ranked
from recommend.neighbours import Neighbourhood
from recommend.order import best_ids
from recommend.settings import RecommendSettings, Strategy
from recommend.sources import Candidate, Card, Catalogue, History, Neighbours, ReasonKind
from recommend.variety import varied_list

_CONTENT_RECALL = 20
_POINTS = 10_000


@dataclass(frozen=True)
class Ranker:
    """Makes one list. Every method gives the best first, and no story twice."""

    catalogue: Catalogue
    history: History
    settings: RecommendSettings
    hidden: Set[int]
    """The source's own story, and those that the reader has read."""
    size: int
    user_id: str | None = None

    def related(self, source: Card, strategy: Strategy) -> list[Candidate]:
        return _STRATEGIES[strategy](self, source)[: self.size]

    def mlt(self, source: Card) -> list[Candidate]:
        return self.catalogue.worded_like(source, self.hidden, self.size)

    def keywords(self, source: Card) -> list[Candidate]:
        # The engine keeps weights to three digits, so its best are scored again exactly.
        candidates = []
        for card in self.catalogue.weighing(source.keywords, self.hidden, 2 * self.size):
            score = sum(weight for word, weight in card.keywords.items() if word in source.keywords)
            candidates.append(Candidate(card.id, card.story, score, "keywords"))
        return ranked(candidates)

    def cf(self, source: Card) -> list[Candidate]:
        return self._by_story(self.neighbours(source).scores, "also_read")

    def trending(self, _source: Card | None = None) -> list[Candidate]:
        return self._by_story(self.history.heat(), "trending")

    def auto(self, source: Card) -> list[Candidate]:
        content = self.covering(source.keywords) if source.keywords else _scaled(self.mlt(source))
        neighbours = self.neighbours(source)
        earlier = self._neighbourhood.before(source, self.user_id, neighbours.support)
        return self.blend(neighbours, content, source, earlier)

    def blend(
        self,
        neighbours: Neighbours,
        content: Sequence[Candidate],
        source: Card | None = None,
        earlier: Neighbours | None = None,
    ) -> list[Candidate]:
        """Behaviour that enough readers stand behind, mixed with content, and varied."""
        history = self.history
        bar = bar_for(history.build.readers, self.settings, has_content=bool(content))
        evidence: dict[ReasonKind, Mapping[str, float]] = {
            "also_read": bar.linked(neighbours),
            "similar_readers": bar.linked(earlier or Neighbours()),
            "trending": bar.popular(history.heat(), history.recent_readers()),
        }
        stories = self.catalogue.stories(set().union(*evidence.values()))
        also_read, similar, trending = (
            self._by_story(scores, reason, stories) for reason, scores in evidence.items()
        )
        candidates = blended(also_read + similar, trending, content, self.settings)
        return varied_list(candidates, source, self.catalogue, self.hidden, self.size)

    def covering(
        self, keywords: Mapping[str, float], recall: int = _CONTENT_RECALL
    ) -> list[Candidate]:
        """Scored by the squared share of these keywords' weight that an article has.

        Unlike `keywords`, this does not favour short posts, in which every word weighs much.
        """
        total = sum(keywords.values()) or 1
        points = {
            word: max(round(_POINTS * weight / total), 1) for word, weight in keywords.items()
        }
        found = self.catalogue.covering(points, self.hidden, max(self.size, recall))
        return [each._replace(score=(each.score / _POINTS) ** 2) for each in found]

    def neighbours(self, source: Card) -> Neighbours:
        """The last build's, merged with the live path's."""
        return self._neighbourhood.of(source)

    @property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(self.catalogue, self.history, self.settings)

    def _by_story(
        self,
        scores: Mapping[str, float],
        reason: ReasonKind,
        stories: Mapping[str, int] | None = None,
    ) -> list[Candidate]:
        """Copies add up and the best stands for them. Ids that have no article drop out."""
        stories = self.catalogue.stories(scores) if stories is None else stories
        by_story: dict[int, Candidate] = {}
        for article_id in best_ids(scores):
            if article_id not in stories:
                continue
            story, score = stories[article_id], scores[article_id]
            if story in by_story:
                by_story[story] = by_story[story]._replace(score=by_story[story].score + score)
            elif story not in self.hidden and score > 0:
                by_story[story] = Candidate(article_id, story, score, reason)
        return ranked(by_story.values())


_STRATEGIES: dict[Strategy, Callable[[Ranker, Card], list[Candidate]]] = {
    "auto": Ranker.auto,
    "mlt": Ranker.mlt,
    "keywords": Ranker.keywords,
    "cf": Ranker.cf,
    "trending": Ranker.trending,
}


def strategy_named(name: str) -> Strategy:
    if name not in _STRATEGIES:
        raise InputError(f"{name!r} is not a strategy. Use {', '.join(_STRATEGIES)}.")
    return name


def _scaled(worded: list[Candidate]) -> list[Candidate]:
    """With the best at a half: BM25 has no scale that says how alike two texts are."""
    return [each._replace(score=each.score / worded[0].score / 2) for each in worded]

"""The strategies. Each recalls candidates for a source, filters them and ranks them.

Behaviour counts in `auto` and in feeds only with enough different readers behind it.
What one or two colleagues opened says nothing of an article, and would tell the rest of the team
what they read.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from corpus.errors import InputError
from recommend.blending import blended, ranked
from recommend.likeness import LEAST_LIKENESS, alike, time_around
from recommend.neighbours import Neighbourhood
from recommend.order import best_ids
from recommend.settings import RecommendSettings, Strategy
from recommend.sources import NEVER, Candidate, Card, Catalogue, History, Neighbours, ReasonKind
from recommend.trending import Readers
from recommend.variety import varied_list

_READERS_IN_A_CROWD = 2


@dataclass(frozen=True)
class Bar:
    story: int
    """The readers that a story needs."""
    link: int
    """The readers that two stories need to have in common."""

    def linked(self, neighbours: Neighbours) -> dict[str, float]:
        """Each neighbour that passes, with its part of the support."""
        total = sum(neighbours.scores.values()) or 1
        return {
            article_id: neighbours.support * (score / total)
            for article_id, score in neighbours.scores.items()
            if neighbours.shared_readers.get(article_id, 0) >= self.link
            and neighbours.audiences.get(article_id, 0) >= self.story
        }

    def popular(self, heat: Mapping[str, float], readers: Readers) -> dict[str, float]:
        """Within one period: across several, one reader who keeps coming back would add up."""
        passed = {it for counts in readers.values() for it in counts if counts[it] >= self.story}
        return {article_id: score for article_id, score in heat.items() if article_id in passed}


def bar_for(site_readers: int, settings: RecommendSettings, *, has_content: bool) -> Bar:
    """A reader in a crowd cannot be told by their steps, so those may rank what others also read.

    If there is no content to use instead, they also bring in new ones.
    """
    if site_readers < settings.crowd_readers:
        return Bar(story=settings.min_readers, link=settings.min_readers)
    return Bar(story=min(settings.min_readers, _READERS_IN_A_CROWD) if has_content else 0, link=0)


_SPARE_RECALL = 30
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
        """Only what content or readers tie to the source, so the list may be short or empty."""
        similar = self._alike(source) if source.keywords else self._worded_alike(source)
        # Squared, so that one close match counts for more than several loose ones.
        content = [each._replace(score=each.score**2) for each in similar]
        has_content = bool(source.keywords or content)
        bar = bar_for(self.history.build.readers, self.settings, has_content=has_content)
        neighbours = self.neighbours(source)
        earlier = self._neighbourhood.before(source, self.user_id, neighbours.support)
        with_trends = self._follows_trends(has_content=has_content)
        return self.blend(bar, neighbours, content, earlier, with_trends=with_trends)

    def blend(
        self,
        bar: Bar,
        neighbours: Neighbours,
        content: Sequence[Candidate],
        earlier: Neighbours | None = None,
        *,
        with_trends: bool = True,
    ) -> list[Candidate]:
        """Behaviour that passes the bar, mixed with content, and varied."""
        history = self.history
        trends = bar.popular(history.heat(), history.recent_readers()) if with_trends else {}
        evidence: dict[ReasonKind, Mapping[str, float]] = {
            "also_read": bar.linked(neighbours),
            "similar_readers": bar.linked(earlier or Neighbours()),
            "trending": trends,
        }
        stories = self.catalogue.stories(set().union(*evidence.values()))
        also_read, similar, trending = (
            self._by_story(scores, reason, stories) for reason, scores in evidence.items()
        )
        candidates = blended(also_read + similar, trending, content, self.settings)
        return varied_list(candidates, self.catalogue, self.size)

    def covering(
        self, keywords: Mapping[str, float], recall: int, doubled: range = NEVER
    ) -> list[tuple[Card, float]]:
        """The articles that have the largest share of these keywords' weight, with that share.

        Unlike `keywords`, this does not favour short posts, in which every word weighs much.
        """
        total = sum(keywords.values()) or 1
        points = {
            word: max(round(_POINTS * weight / total), 1) for word, weight in keywords.items()
        }
        found = self.catalogue.covering(points, self.hidden, recall, doubled)
        return [(card, score / _POINTS) for card, score in found]

    def neighbours(self, source: Card) -> Neighbours:
        """The last build's, merged with the live path's."""
        return self._neighbourhood.of(source)

    @property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(self.catalogue, self.history, self.settings)

    def _alike(self, source: Card) -> list[Candidate]:
        found = self.covering(source.keywords, self.size + _SPARE_RECALL, time_around(source))
        return alike(source, [card for card, _ in found])

    def _worded_alike(self, source: Card) -> list[Candidate]:
        """For a text with no Chinese. BM25 has no scale, so the text's own score serves as one."""
        found = self.catalogue.worded_like(source, self.hidden - {source.story}, self.size + 1)
        scaled = [each._replace(score=each.score / found[0].score) for each in found]
        return [it for it in scaled if it.story != source.story and it.score >= LEAST_LIKENESS]

    def _follows_trends(self, *, has_content: bool) -> bool:
        """On a busy site, readers go on to what is popular, whatever they have just read.

        Elsewhere a few readers make a trend, which would then have a place in every list.
        """
        if self.history.build.readers < self.settings.crowd_readers:
            return False
        visits = sum(sum(counts.values()) for counts in self.history.recent_readers().values())
        return visits >= self.settings.busy_visits or not has_content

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

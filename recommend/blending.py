"""Mixes the three kinds of evidence into one ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from recommend.settings import RecommendSettings
from recommend.sources import Candidate

# The first readers to take a step say more about it than the hundredth does.
DIMINISHING_RETURNS = 0.7


def blended(
    also_read: Sequence[Candidate],
    trending: Sequence[Candidate],
    content: Sequence[Candidate],
    settings: RecommendSettings,
) -> list[Candidate]:
    """`cf` has a say as large as its evidence, then trending, and content has the rest.

    The scores of the first two add up to their evidence. A story's reason is its largest part.
    """
    also_read = [each._replace(score=each.score**DIMINISHING_RETURNS) for each in also_read]
    support, heat = _total(also_read), _total(trending)
    cf_say = support / (support + settings.cf_evidence)
    trending_say = heat / (heat + settings.trending_evidence) if content else 1
    weighted = (
        (also_read, cf_say / (support or 1)),
        (trending, (1 - cf_say) * trending_say / (heat or 1)),
        (content, (1 - cf_say) * max(1 - trending_say, settings.content_weight)),
    )
    scores: defaultdict[int, float] = defaultdict(float)
    strongest: dict[int, tuple[float, Candidate]] = {}
    for candidates, weight in weighted:
        for candidate in candidates:
            story, part = candidate.story, weight * candidate.score
            scores[story] += part
            if story not in strongest or part > strongest[story][0]:
                strongest[story] = part, candidate
    return ranked(
        Candidate(each.article_id, story, scores[story], each.reason)
        for story, (_, each) in strongest.items()
    )


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: each.score, reverse=True)


def _total(candidates: Iterable[Candidate]) -> float:
    return sum(each.score for each in candidates)

"""Which behaviour has enough different readers behind it to count in `auto` and in feeds.

What one or two colleagues opened says nothing of an article, and would tell the rest of the team
what they read.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from recommend.settings import RecommendSettings
from recommend.sources import Neighbours
from recommend.trending import Readers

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

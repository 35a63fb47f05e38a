"""The reprint rule: does a later article repeat an earlier one, or report other news?

The shorter a text, the less it may differ, so headlines, posts and news each have a rule of their
own. A change to any raises `fingerprints` in `es_mappings/articles.json`.
"""

from corpus.reprints.denials import one_denies_the_other
from corpus.reprints.headlines import same_headline
from corpus.reprints.news import news_verdict
from corpus.reprints.posts import same_post
from corpus.reprints.weighing import outweighs_doubt
from corpus.sketch import Sketch


def is_reprint(earlier: Sketch, later: Sketch) -> bool:
    verdict = plain_verdict(earlier, later)
    return outweighs_doubt(earlier, later) if verdict is None else verdict


def plain_verdict(earlier: Sketch, later: Sketch) -> bool | None:
    """The answer where nothing needs weighing."""
    verdict: bool | None
    if earlier.title and later.title and (earlier.is_headline or later.is_headline):
        verdict = same_headline(earlier, later)
    elif earlier.post and later.post:
        verdict = same_post(earlier, later)
    else:
        verdict = news_verdict(earlier, later)
    return False if verdict is False or one_denies_the_other(earlier, later) else verdict

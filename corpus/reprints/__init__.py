"""The reprint rule: does a later article repeat an earlier one, or report other news?

Plain cases come first: too little in common, the same text, or the one word that makes other news.
A model weighs the rest. A change to either raises `fingerprints` in `es_mappings/articles.json`.
"""

from corpus.reprints.denials import one_denies_the_other
from corpus.reprints.forms import fill_in_one_form, one_is_a_digest, share_only_boilerplate
from corpus.reprints.posts import one_is_the_flash, post_verdict, same_headline
from corpus.reprints.sketch import Sketch, containment, overlap
from corpus.reprints.updates import is_update
from corpus.reprints.weighing import outweighs_doubt

MIN_OVERLAP = 0.27
MIN_CONTAINMENT = 0.7

_LOOK_ALIKES = (share_only_boilerplate, one_is_a_digest, fill_in_one_form)


def is_reprint(earlier: Sketch, later: Sketch) -> bool:
    verdict = plain_verdict(earlier, later)
    return outweighs_doubt(earlier, later) if verdict is None else verdict


def plain_verdict(earlier: Sketch, later: Sketch) -> bool | None:
    """The answer where nothing needs weighing."""
    verdict: bool | None
    if earlier.title and later.title and (earlier.is_headline or later.is_headline):
        verdict = same_headline(earlier, later)
    elif earlier.post and later.post:
        verdict = post_verdict(earlier, later)
    else:
        verdict = _news_verdict(earlier, later)
    return False if verdict is False or one_denies_the_other(earlier, later) else verdict


def _news_verdict(earlier: Sketch, later: Sketch) -> bool | None:
    is_flash = one_is_the_flash(earlier, later)
    is_near = is_flash or overlap(earlier, later) >= MIN_OVERLAP
    if not (is_near or containment(earlier, later) >= MIN_CONTAINMENT):
        return False
    if any(kind(earlier, later) for kind in _LOOK_ALIKES):
        return False
    if earlier.text == later.text:
        return True
    return False if is_update(earlier, later) else is_flash or None

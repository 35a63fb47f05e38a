"""A headline is all name, verdict and figure, so only its decoration may differ."""

from corpus.reprints.edits import edits_between
from corpus.reprints.sign_offs import is_reaction
from corpus.sketch import SENTENCE_LETTERS, Sketch, days_apart

PHRASE_LETTERS = 12
HEADLINE_DAYS = 3


def same_headline(earlier: Sketch, later: Sketch) -> bool:
    """For two articles with titles, of which at least one has no body."""
    one, other = earlier.spelt_title, later.spelt_title
    # Warnings and columns use one headline again and again, the shortest ones daily.
    if days_apart(earlier, later) >= (HEADLINE_DAYS if len(later.title) >= PHRASE_LETTERS else 1):
        return False
    # A long one may be a post that was exported as a title.
    return one[:SENTENCE_LETTERS] == other[:SENTENCE_LETTERS] and all(
        map(is_reaction, edits_between([one], [other]))
    )

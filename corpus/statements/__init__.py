"""Who said what. `reading` finds an article's statements, and `grouping` gathers many."""

from corpus.statements.grouping import Reported, Saying, Speaker, by_speaker
from corpus.statements.reading import Statement, statements_in, statements_in_each
from corpus.statements.speakers import is_an_outlet

__all__ = [
    "Reported",
    "Saying",
    "Speaker",
    "Statement",
    "by_speaker",
    "is_an_outlet",
    "statements_in",
    "statements_in_each",
]

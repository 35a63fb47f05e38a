"""Reading a question in plain Chinese as a search, by the segmenter and rules."""

from corpus.questions.reading import MAX_QUESTION_CHARS, parts_of, search_of, view_of
from corpus.questions.sentence import Parameters, Part, View

__all__ = ["MAX_QUESTION_CHARS", "Parameters", "Part", "View", "parts_of", "search_of", "view_of"]

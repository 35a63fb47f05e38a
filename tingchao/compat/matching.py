"""A released name for highlighting, which now searches the same form as the engine."""

import re

from corpus.format1 import LATIN_WORD


def occurrence_pattern(keyword: str) -> str:
    """A regular expression for the occurrences of a folded keyword in folded text."""
    letter = LATIN_WORD.pattern.strip("(+)")
    before = f"(?<!{letter})" if LATIN_WORD.match(keyword[0]) else ""
    after = f"(?!{letter})" if LATIN_WORD.match(keyword[-1]) else ""
    return before + r"\s+".join(map(re.escape, keyword.split())) + after

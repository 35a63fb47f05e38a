"""Names of columns, as they are compared."""

import re
from functools import lru_cache

from corpus.text.folding import fold

_NOT_A_LETTER = re.compile(r"[\W_]")


@lru_cache(maxsize=4096)
def spelling_of(name: str) -> str:
    """Case, width, script and punctuation do not count."""
    return _NOT_A_LETTER.sub("", fold(name)) or name

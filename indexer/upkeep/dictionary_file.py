"""A user dictionary as people keep it: a word a line, with or without jieba's other columns."""

import re
from pathlib import Path

from corpus.errors import InputError, OverLimit
from indexer.files.sources import encoding_of

MAX_BYTES = 5 * 2**20
# A tag with no frequency is allowed only after Chinese, or "Hong kong" would be read as "Hong".
_LINE = re.compile(
    r"""(?P<word> [^\s,，、;；\ufffd]{1,100} )
        ( [\s,]+ \d+ ( [\s,]+ [A-Za-z]{1,5} )? | (?<![ -~]) [\s,]+ [A-Za-z]{1,5} )?""",
    re.VERBOSE,
)


def read_dictionary(path: Path) -> list[str]:
    """Frequencies and tags are passed over: each word gets the weight that keeps it whole."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise OverLimit(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a dictionary.")
    text = data.decode(encoding_of(data), "replace").replace("\ufeff", "")
    words = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if match := _LINE.fullmatch(line):
            words.append(match["word"])
        elif line:
            raise InputError(
                f"{path}, line {number}: {line[:40]!r} is not one word. Save the dictionary as "
                "UTF-8 text with a word on each line, alone or as `word frequency tag`."
            )
    return words

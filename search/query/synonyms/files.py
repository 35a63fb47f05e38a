"""Sets as people write them: one on each line of a text file, or each row of a workbook."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from corpus.columns import spelling_of
from corpus.errors import InputError
from indexer.files.cells import text_of
from indexer.files.sources import encoding_of
from indexer.files.workbooks import MAGIC, workbook_cells
from search.query.synonyms.sets import MAX_SETS, SynonymError, Words, checked
from search.query.word_lists import parted, words_of

MAX_BYTES = 5 * 2**20
_SPACE_BETWEEN_CHINESE = re.compile(r"(?<=[^ -~])\s+(?=[^ -~])")
_HEADING = re.compile(
    r"(.{0,4}(同义词|近义词|别名|别称|简称|全称|昵称|名称)表?|(主|标准|关键)?词语?"
    r"|word|keyword|name|term|synonym|alias|aliase)s?\d*"
)


def words_in(text: str) -> list[str]:
    """A name such as Blue Harbour keeps its space, unless that would leave only one word."""
    if (words := parted(text.replace("=", "、"))) == [text.strip()]:
        words = listed if (listed := words_of(text))[1:] else text.split()
    words = [each for word in words for each in _SPACE_BETWEEN_CHINESE.split(word)]
    return [word for each in words if (word := each.strip().strip('"“”').strip())]


def read_sets(file: BinaryIO) -> list[Words]:
    """Raises at the first faulty line, so that a file is loaded whole or not at all."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise SynonymError("large_file", limit=MAX_BYTES >> 20)
    sets: list[Words] = []
    for number, line in _lines(data):
        if line.lstrip().startswith("#") or not (words := words_in(line)):
            continue
        if "=>" in line:
            raise SynonymError("one_way", number)
        if sets or not all(_HEADING.fullmatch(spelling_of(word)) for word in words):
            sets.append(checked(words, number))
        if len(sets) > MAX_SETS:
            raise SynonymError("too_many_sets", limit=MAX_SETS)
    if not sets:
        raise SynonymError("empty_file")
    return sets


def _lines(data: bytes) -> Iterable[tuple[int, str]]:
    try:
        if data.startswith(MAGIC):
            rows = workbook_cells(iter([data]))
            return [(row.number, "、".join(map(text_of, row.cells))) for row in rows]
        text = data.decode(encoding_of(data)).replace("\ufeff", "")
    except (InputError, UnicodeDecodeError) as error:
        raise SynonymError("unreadable_file") from error
    if "\0" in text:
        raise SynonymError("unreadable_file")
    return enumerate(text.splitlines(), start=1)

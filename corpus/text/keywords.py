"""An article's keywords: its best Chinese words by TF-IDF."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median_high

KEYWORDS_PER_ARTICLE = 10

has_chinese = re.compile("[\u3400-\u9fff\U00020000-\U000323af]").search


def keywords_of(word_counts: Counter[str]) -> dict[str, float]:
    """The heaviest words that have two characters or more, one of them Chinese."""
    idf, typical_idf, highest_idf = _idf_table()
    counts = [each for each in word_counts.most_common() if len(each[0]) > 1]
    best: list[tuple[str, float]] = []
    for count, words in groupby(counts, key=itemgetter(1)):
        # Most words occur once, and in a long text none of those needs looking up.
        if len(best) == KEYWORDS_PER_ARTICLE and count * highest_idf < best[-1][1]:
            break
        best += [(w, count * idf.get(w, typical_idf)) for w, _ in words if has_chinese(w)]
        best = sorted(best, key=itemgetter(1), reverse=True)[:KEYWORDS_PER_ARTICLE]
    total = sum(map(itemgetter(1), counts))
    return {word: weight / total for word, weight in best}


def rarities_of(words: Iterable[str]) -> list[float]:
    """How rare each word is in Chinese at large, as an inverse document frequency."""
    idf, typical_idf, _ = _idf_table()
    return [idf.get(word, typical_idf) for word in words]


@cache
def _idf_table() -> tuple[dict[str, float], float, float]:
    # Read as package data: importing jieba.analyse would load a second segmenter.
    table = Path(str(distribution("jieba").locate_file("jieba/analyse/idf.txt")))
    number = cache(float)  # Most words share a few values.
    with table.open(encoding="utf-8") as lines:
        idf = {word: number(rarity) for word, rarity in map(str.split, lines)}
    return idf, median_high(idf.values()), max(idf.values())

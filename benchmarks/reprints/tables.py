"""The table of how many labelled pairs each method merges.

The reprint rule is compared with simhash and MinHash, as their libraries give them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from datasketch import MinHash, MinHashLSH
from simhash import Simhash

from benchmarks.reprints.labels import Pair
from corpus.article import Article
from corpus.reprints.sketch import runs_of
from corpus.text.folding import fold
from corpus.text.wording import letters_of
from corpus.text.words import segmenter_for

Judge = Callable[[str, str], bool]


def baselines(corpus: dict[str, Article]) -> dict[str, Judge]:
    def text_of(article_id: str) -> str:
        return fold(f"{corpus[article_id].title} {corpus[article_id].content}")

    @cache
    def simhash(article_id: str) -> Simhash:
        counts = Counter(segmenter_for().words(text_of(article_id)))
        return Simhash({word: min(count, 255) for word, count in counts.items()})

    @cache
    def minhash(article_id: str) -> MinHash:
        sketch = MinHash(num_perm=128)
        sketch.update_batch([run.encode() for run in runs_of(letters_of(text_of(article_id)), 5)])
        return sketch

    def within(distance: int) -> Judge:
        return lambda one, other: simhash(one).distance(simhash(other)) <= distance

    def collide(threshold: float) -> Judge:
        index = MinHashLSH(threshold, num_perm=128)

        def judge(one: str, other: str) -> bool:
            if one not in index:
                index.insert(one, minhash(one))
            return one in index.query(minhash(other))

        return judge

    return {f"`simhash`, distance ≤ {each}": within(each) for each in (3, 9)} | {
        f"`datasketch` MinHashLSH at {each}": collide(each) for each in (0.5, 0.7)
    }


class Table:
    """A column for each label and each of its kinds, and a row for each method."""

    def __init__(self, title: str, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs
        ordered = sorted(pairs, key=lambda pair: (pair.label != "reprint", pair.kind))
        self._sizes = _columns_of(ordered)
        print(f"\n| {title} |", *(f"{name} ({size}) |" for name, size in self._sizes.items()))
        print("| --- " * (len(self._sizes) + 1) + "|")

    def add(self, method: str, merged: Iterable[bool]) -> None:
        hits = _columns_of(pair for pair, hit in zip(self._pairs, merged, strict=True) if hit)
        shares = (f"{hits[name] / size:.1%} |" for name, size in self._sizes.items())
        print(f"| {method} |", *shares, flush=True)

    def add_baselines(self, corpus: dict[str, Article]) -> None:
        for method, judge in baselines(corpus).items():
            self.add(method, (judge(pair.a, pair.b) for pair in self._pairs))


def _columns_of(pairs: Iterable[Pair]) -> Counter[str]:
    return Counter(column for pair in pairs for column in (pair.label, pair.kind))

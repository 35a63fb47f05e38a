"""What the reprint rule is compared with: simhash and MinHash, as their libraries give them."""

from collections import Counter
from collections.abc import Callable
from functools import cache

from datasketch import MinHash, MinHashLSH
from simhash import Simhash

from corpus.article import Article
from corpus.folding import fold
from corpus.sketch import runs_of
from corpus.wording import letters_of
from corpus.words import segmenter_for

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

"""A search's stories side by side: whether they follow one affair, and which of them are alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from more_itertools import sliced
from scipy import sparse

from corpus.review.leads import STRESSED, Lead
from corpus.text.keywords import has_chinese, rarities_of
from corpus.topics import Numbers, Places, pooled, unit, vectors_of

DAY = 24

_RARITY_OF_A_PLAIN_WORD = 8
_RARITY_OF_A_NAME = 10
_CORE_WORDS = 12
# The commonest core words are the keywords of the search, which any of its stories hold.
_KEYWORDS = 2
_SHARE_IN_AN_AFFAIR = 0.15
# At the lower cosine, two stories surely report two happenings, and at the higher surely one.
_COSINES = (0.1, 0.4)
_WORTH_OF_COPIES = 0.7
_AMPLE_ARTICLES = 60
_ROWS_AT_ONCE = 256


class Coverage:
    """Every array has a place for each lead. Times are hours since the first."""

    def __init__(self, leads: Sequence[Lead]) -> None:
        self.leads = leads
        seconds = np.array([lead.at.timestamp() for lead in leads])
        self.hours: Numbers = ((seconds - seconds.min()) / 3600).astype(np.float32)
        self.copies = np.array([lead.copies for lead in leads])
        self.newsiness = np.array([lead.newsiness for lead in leads], np.float32)
        # From a half to 1. Where reports are few, a single one must count.
        self.fullness = float(np.clip(self.copies.sum() / _AMPLE_ARTICLES, 0.5, 1))
        self._holders = Counter(chain.from_iterable(lead.words for lead in leads))
        self.words = list(self._holders)
        self._core = self.commonest(range(len(leads)), _CORE_WORDS)

    def commonest(self, places: Iterable[int], size: int) -> dict[str, float]:
        """The words that most of those stories hold, and that are rare in Chinese at large."""
        held = chain.from_iterable(self.leads[place].words for place in places)
        holders = Counter(filter(has_chinese, held))
        rarities = np.minimum(rarities_of(holders), _RARITY_OF_A_NAME)
        weights = (rarities**2 * list(holders.values())).tolist()
        return dict(sorted(zip(holders, weights, strict=True), key=lambda each: -each[1])[:size])

    @cached_property
    def is_one_affair(self) -> bool:
        """The stories of an affair keep naming the same people, places and deeds."""
        others = sorted(self._holders[word] - 1 for word in self._core)[:-_KEYWORDS]
        return bool(others and np.mean(others) >= _SHARE_IN_AN_AFFAIR * (len(self.leads) - 1))

    @cached_property
    def belonging(self) -> Numbers:
        """From 0 to 1: how much a story has of the words that the whole affair shares."""
        if not self.is_one_affair:
            return np.ones(len(self.leads), np.float32)
        core = self._core
        held = np.array([sum(core[w] for w in core if w in lead.words) for lead in self.leads])
        return np.asarray(np.minimum(held / np.median(held[held > 0]), 1), np.float32)

    @cached_property
    def votes(self) -> Numbers:
        """How much a story counts toward a happening."""
        votes = self.newsiness * self.belonging * self.copies**_WORTH_OF_COPIES
        return np.asarray(votes, np.float32)

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """A word weighs more where it is new: in the days when most of its uses so far fall."""
        holding = np.array(list(self._holders.values()))
        weights = np.log((len(self.leads) + 10) / holding)
        weights *= np.minimum(rarities_of(self.words), _RARITY_OF_A_PLAIN_WORD)
        # What one story alone says joins it to no other, and would only dilute the rest.
        weights[holding == 1] /= 2
        columns = {word: column for column, word in enumerate(self.words)}
        by_word = vectors_of([lead.words for lead in self.leads], columns, weights).tocsc()
        for start, end in pairwise(by_word.indptr):
            if end - start > 1:
                used = self.hours[by_word.indices[start:end]]
                before, so_far = np.searchsorted(np.sort(used), [used - 3 * DAY, used + DAY])
                by_word.data[start:end] *= np.sqrt(1 - before / so_far)
        return unit(by_word.tocsr())

    @cached_property
    def likeness(self) -> Numbers:
        """From 0 to 1 for each pair: how surely they report one happening."""
        count, transposed = len(self.leads), self.vectors.T.tocsr()
        likeness = np.zeros((count, count), np.float32)
        for rows in sliced(np.arange(count), _ROWS_AT_ONCE):
            cosines = (self.vectors[rows] @ transposed).toarray()
            cosines *= nearness(self.hours[rows, None] - self.hours, 2 * DAY)
            likeness[rows] = np.interp(cosines, _COSINES, (0, 1))
        np.fill_diagonal(likeness, 1)
        return likeness

    def fit(self, members: Places, pull: Numbers) -> Numbers:
        """Each one's mean likeness to them all, weighed by their pull."""
        weights = pull + np.float32(1e-6)
        return np.asarray(weights / weights.sum() @ self.likeness[np.ix_(members, members)])

    def anachronisms(self, places: Places, among: Places) -> Numbers:
        """How many words each one stresses that the affair uses much, and those stories hardly."""
        holders = Counter(chain.from_iterable(self.leads[place].words for place in among))
        expected = {word: self._holders[word] * len(among) / len(self.leads) for word in holders}
        alien = {word for word, n in holders.items() if expected[word] > 2 * n - 1}
        stressed = (self.leads[place].words for place in places)
        return np.array([sum(each[word] >= STRESSED for word in alien) for each in stressed])

    def likeness_of(self, groups: Sequence[Places]) -> Numbers:
        """For each pair of groups, the cosine of their pooled words, fading with time."""
        numbers = np.repeat(np.arange(len(groups)), [len(each) for each in groups])
        centres = pooled(numbers, self.vectors[np.concatenate(groups)])
        middles = self.middles(groups)
        cosines: Numbers = (centres @ centres.T).toarray()
        return cosines * nearness(middles[:, None] - middles, 3 * DAY)

    def middles(self, groups: Sequence[Places]) -> Numbers:
        return np.array([np.median(self.hours[each]) for each in groups], np.float32)


def nearness(apart: Numbers, half: float) -> Numbers:
    """1 for the same moment, and a half at that many hours apart."""
    return np.asarray(1 / (1 + (apart / half) ** 2))

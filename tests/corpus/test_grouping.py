"""A part of the articles is grouped as it would be within the whole."""

import random
from dataclasses import replace

from corpus.reprints.grouping import MAX_BAND_HOLDERS, MAX_CANDIDATES, Decisions, Shelf, group
from corpus.reprints.sketch import sketch_of
from tests.reprinting import article, copies, prose


def test_bystanders_crowd_out_a_distant_candidate_as_they_do_among_all_articles():
    original, copy = map(sketch_of, copies("a", 2, first_minute=100))
    pair = [replace(original, bands=[1]), replace(copy, bands=[1, 2, 3])]
    others = (sketch_of(article(str(n), prose(n), n)) for n in range(MAX_CANDIDATES))
    crowd = [replace(each, bands=[2, 3]) for each in others]
    assert group(pair, Decisions()) == [pair]
    in_the_whole = group(crowd + pair, Decisions())[len(crowd) :]
    assert group(pair, Decisions(), bystanders=crowd) == in_the_whole == [pair[:1], pair[1:]]


def test_the_nearest_share_most_bands_that_have_room_and_then_most_full_ones():
    chance, shelf, model = random.Random(0), Shelf(), sketch_of(article("a", prose("a")))
    holders = {band: set() for band in range(100)}
    for n in range(3 * MAX_BAND_HOLDERS):
        bands = chance.sample(range(8), 5) + chance.sample(range(8, 100), n % 4)
        sketch = replace(model, id=str(n), bands=bands)
        roomy = [band for band in bands if len(holders[band]) < MAX_BAND_HOLDERS]
        ranks = {
            other: [-sum(other in holders[b] for b in some) for some in (roomy, bands)]
            for other in set().union(*map(holders.get, bands))
        }
        ranked = sorted(ranks, key=lambda other: (ranks[other], other.order))
        assert shelf.nearest(sketch) == ranked[:MAX_CANDIDATES]
        assert shelf.add(sketch) == roomy
        for band in roomy:
            holders[band].add(sketch)
    assert len(holders[0]) == MAX_BAND_HOLDERS

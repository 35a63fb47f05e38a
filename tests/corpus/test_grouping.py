"""A part of the articles is grouped as it would be within the whole."""

from dataclasses import replace

from corpus.grouping import MAX_CANDIDATES, Decisions, group
from corpus.sketch import sketch_of
from tests.reprinting import article, copies, prose


def test_bystanders_crowd_out_a_distant_candidate_as_they_do_among_all_articles():
    original, copy = map(sketch_of, copies("a", 2, first_minute=100))
    pair = [replace(original, bands=[1]), replace(copy, bands=[1, 2, 3])]
    others = (sketch_of(article(str(n), prose(n), n)) for n in range(MAX_CANDIDATES))
    crowd = [replace(each, bands=[2, 3]) for each in others]
    assert group(pair, Decisions()) == [pair]
    in_the_whole = group(crowd + pair, Decisions())[len(crowd) :]
    assert group(pair, Decisions(), bystanders=crowd) == in_the_whole == [pair[:1], pair[1:]]

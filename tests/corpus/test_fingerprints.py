from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from simhash import Simhash
from xxhash import xxh3_64_digest

from corpus.reprints.fingerprints import segment_terms, simhash_of
from corpus.reprints.sketch import sketch_of
from tests.reprinting import article, prose


@given(st.dictionaries(st.text(min_size=1), st.integers(1, 400), min_size=1))
def test_the_simhash_is_that_of_the_simhash_package(counts):
    capped = {word: min(count, 255) for word, count in counts.items()}
    assert simhash_of(Counter(counts)) == Simhash(capped, hashfunc=xxh3_64_digest).value


def test_equal_segments_in_different_places_are_different_terms():
    assert segment_terms(0x0001_0001_0001_FFFF) == [0xFFFF, 0x1_0001, 0x2_0001, 0x3_0001]


def test_band_terms_are_a_stored_format():
    """If this fails, raise `fingerprints` in the mapping: old indexes no longer find copies."""
    assert sketch_of(article("a", "云溪市城东片区恢复供水")).bands[:2] == [
        148200512904806,
        31445123558474,
    ]


def sentences(*seeds):
    return "".join(f"{prose(seed, 40)}。" for seed in seeds)


def share_a_term(one, other):
    return not set(sketch_of(article("a", one)).bands).isdisjoint(
        sketch_of(article("b", other)).bands
    )


def test_a_copy_that_is_cut_off_early_is_found_and_a_quoted_sentence_is_not():
    whole = sentences(*range(100))
    assert share_a_term(whole, sentences(0))
    assert share_a_term(whole, sentences("note", 0, 1))
    assert not share_a_term(whole, sentences("other", 2, *range(100, 200)))


def test_a_long_post_is_found_by_its_opening_and_not_by_a_stock_phrase():
    clauses = [prose(n, 30) for n in range(9)]
    assert share_a_term("，".join(clauses), clauses[0][:20])
    assert not share_a_term("，".join(clauses), f"{prose('other', 200)}，{clauses[4][:8]}")


def test_bands_find_half_the_same_text_and_no_other():
    assert sum(share_a_term(prose(n, 400), prose(n, 200)) for n in range(100)) >= 98
    assert not any(share_a_term(prose(n), prose(n + 1)) for n in range(100))

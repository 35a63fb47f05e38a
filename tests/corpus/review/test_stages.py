import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.review.stages import stretches_of


@pytest.mark.parametrize(
    ("trend", "expected"),
    [
        ([], ""),
        ([1, 0, 2, 1], ""),
        ([9], "peak 0-0"),
        ([2, 5, 40, 30, 6, 1], "outbreak 0-1, peak 2-3, decline 4-5"),
        ([40, 30, 1, 0, 0, 12, 2], "peak 0-1, decline 2-4, revival 5-5, decline 6-6"),
        ([12, 1, 0, 0, 40], "outbreak 0-0, decline 1-3, peak 4-4"),
        ([40, 2, 30, 1], "peak 0-2, decline 3-3"),
    ],
)
def test_a_trend_is_cut_at_its_waves(trend, expected):
    assert ", ".join(f"{e.kind} {e.first}-{e.last}" for e in stretches_of(trend)) == expected


@settings(derandomize=True)
@given(st.lists(st.integers(0, 60), min_size=1, max_size=40).filter(lambda each: max(each) > 2))
def test_stages_cover_each_day_once_and_the_peak_has_the_busiest(trend):
    stretches = stretches_of(trend)
    days = [day for each in stretches for day in range(each.first, each.last + 1)]
    assert days == list(range(len(trend)))
    (peak,) = [each for each in stretches if each.kind == "peak"]
    assert trend[peak.crest] == max(trend)
    assert peak.first <= peak.crest <= peak.last

"""A build chooses the pace that the site's own traffic calls for."""

import math
import random
from collections import Counter

import pytest

from recommend.batch import Batch
from recommend.settings import Pace, RecommendSettings, paced
from recommend.trending import DAY, HOUR, heat_from, periods_until
from tests.recommending import acts_of, views
from tingchao.settings import Settings

DEFAULTS = RecommendSettings()


def front_page(pick):
    """A new story every three minutes, and readers who pick among the last ten."""
    for n in range(1200):
        yield from views(f"u{n}", [f"a{n // 12 + k}" for k in pick.sample(range(10), 2)], n / 4)


def archive(pick):
    """For two weeks, each of 150 old stories leads on to one of three sequels."""
    for n in range(1200):
        story = pick.randrange(150)
        yield from views(f"u{n}", [f"a{story}", f"b{story}.{pick.randrange(3)}"], 17 * n)


def survey(folder, events, settings=DEFAULTS):
    batch = Batch(folder, lambda _: {})
    batch.add(acts_of(events))
    return batch.surveyed(1, settings)


def test_a_fast_site_gets_a_short_memory_and_an_archive_a_long_one(tmp_path_factory):
    fast, slow = (
        survey(tmp_path_factory.mktemp("build"), site(random.Random(0))).pace
        for site in (front_page, archive)
    )
    assert fast.trending_half_life_hours <= 0.25
    assert slow.half_life_hours >= 96
    assert slow.cf_evidence < fast.cf_evidence


def test_the_order_in_which_events_are_read_makes_no_difference(tmp_path_factory):
    events = [*front_page(random.Random(1))][:900]
    forward = survey(tmp_path_factory.mktemp("build"), events)
    assert forward.pace
    assert forward == survey(tmp_path_factory.mktemp("build"), events[::-1])


def test_few_moves_choose_nothing_and_old_readers_are_no_crowd(tmp_path):
    found = survey(tmp_path, [*views("gone", "ab", -31 * 24 * 60), *views("u", "abc")])
    assert (found.pace, found.readers) == (None, 1)


def test_a_setting_wins_over_the_builds_choice(tmp_path, monkeypatch):
    monkeypatch.setenv("TINGCHAO_RECOMMEND__HALF_LIFE_HOURS", "12")
    settings = Settings().recommend
    assert survey(tmp_path, [*archive(random.Random(0))][:900], settings).pace.half_life_hours == 12
    used = paced(settings, Pace(half_life_hours=96, trending_half_life_hours=4, cf_evidence=8))
    assert (used.half_life_hours, used.trending_half_life_hours, used.cf_evidence) == (12, 4, 8)


def test_periods_cover_days_and_their_heat_is_that_of_a_plain_decay():
    now = 100 * DAY + 12_345_678
    periods = periods_until(now)
    assert [each.end for each in periods] == [now + 1, *(each.start for each in periods[:-1])]
    assert now - periods[-1].start > 2.5 * DAY
    # One reader a minute: of "new" in the latest five periods, and of "old" before.
    minutes = range(periods[-1].start, now, 60_000)
    story = {moment: "new" if moment >= periods[4].start else "old" for moment in minutes}
    readers = {p: Counter(story[m] for m in minutes if p.start <= m < p.end) for p in periods}
    heat = heat_from(readers, RecommendSettings(trending_half_life_hours=1, trending_evidence=1e-9))
    new, old = (
        math.fsum(0.5 ** ((now - m) / HOUR) for m in minutes if story[m] == name)
        for name in ("new", "old")
    )
    assert heat["new"] / heat["old"] == pytest.approx(new / old, rel=0.03)

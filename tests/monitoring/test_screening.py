"""The screen changes what a round costs, and nothing else."""

import json
import random
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import pytest
from more_itertools import map_reduce

from accounts.callers import LOCAL
from corpus.errors import InputError
from corpus.mentions import Names
from engine.clock import WriteClock
from engine.records import Records, remove_matching
from indexer.stories.decisions import merge_stories, split_article
from indexer.subjects.correcting import correct_mention
from indexer.subjects.saving import change_subject
from indexer.tones.correcting import correct_tone
from indexer.writing.prepared import prepare_all
from indexer.writing.turns import write_turn
from indexer.writing.writer import delete_article, write_articles
from monitoring import watching
from monitoring.alerts import check_monitors, deliver_alerts
from monitoring.channels import Address, Channel, add_channel
from monitoring.deliveries import Outgoing
from monitoring.monitors import Monitor, change_monitor, create_monitor, list_monitors
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.screening import Screen
from monitoring.spikes import Spike
from monitoring.triage import Flagging, flag_stories
from outbound import AllowList, Client
from outbound.channels.webhooks import Webhook
from search.paging import arrivals
from search.query.synonyms.sets import add_sets
from search.service import Service
from tests.fault_proxy import FaultProxy, Response
from tests.searching import ids_of, story
from tests.subjects import HAPPENINGS, WATER, judged_subject, report

WORDS = ("停水", "断水", "爆管", "招聘")
SOURCES = ("云溪网", "临浦网")
ALIAS = "云水集团"
KEPT = (Monitor, Channel, Spike, Outgoing)


class Round(NamedTuple):
    told: dict
    sent: list
    stored: list


class History:
    """Monitors of every sort, and whatever may happen between two rounds."""

    def __init__(self, store, hook, seed):
        self.store, self.hook, self.chance = store, hook, random.Random(seed)
        self.service = Service(store, outbound=Client(AllowList.parse("127.0.0.1")))
        self.now, self.seeds = datetime.now(self.service.zone), 0
        self.subject = judged_subject(store)
        self.publish()
        night = {"quiet_from": self.now + timedelta(hours=1)}
        night["quiet_until"] = self.now + timedelta(hours=3)
        self.monitors = [
            create_monitor(self.service, Plan(name="供水", **plan), Alerts(**rules))
            for plan, rules in (
                ({"q": "停水"}, {"surge": 3}),
                ({"q": "断水|爆管 -招聘"}, {name: at.time() for name, at in night.items()}),
                ({"q": "停水|断水|爆管"}, {"only_negative": True}),
                ({"source": SOURCES[:1]}, {"digest_minutes": 60}),
                ({"q": "爆管|招聘"}, {"only_sources": SOURCES[1:]}),
                ({"subject": self.subject.id}, {}),
                ({"subject": self.subject.id, "q": "-招聘"}, {"only_negative": True, "surge": 2}),
            )
        ]
        add_channel(self.service, self.monitors[0].id, Address(kind="json", url=f"{hook.url}&n=2"))

    def articles(self, seed):
        """Of one story, whose copies differ in what the monitors ask for."""
        chance, (happening, name) = self.chance, self._about(seed)
        return [
            each.model_copy(
                update={
                    "id": f"{seed}-{chance.randrange(6)}",
                    "content": f"{each.content}{chance.choice(WORDS)}。",
                    "source": chance.choice(SOURCES),
                    "published_at": self.now - timedelta(minutes=chance.randrange(50)),
                    "extra": chance.choice(({}, {"转发": "900"}, {"点赞数": "0"})),
                }
            )
            for each in report(seed, happening, name, copies=chance.choice((1, 2, 4)))
        ]

    def publish(self):
        seeds = range(self.seeds, self.seeds + 3)
        self.seeds += len(seeds)
        write_articles(self.store, [each for seed in seeds for each in self.articles(seed)])

    def reprint_or_edit(self):
        seeds = self.chance.sample(range(self.seeds), 3)
        write_articles(self.store, [each for seed in seeds for each in self.articles(seed)])

    def publish_elsewhere(self):
        write_articles(self.store, story(self.chance.random(), words="北岭"))

    def correct(self):
        correct_tone(self.store, self._any_id(), self.chance.choice(("negative", "positive")))
        correct_mention(self.store, self.subject.id, self._any_id(WATER.name), risk="quality")

    def merge(self):
        self.publish()
        merge_stories(self.store, self._any_id(), min(self._of_the_last_story()))

    def split(self):
        self.publish()
        split_article(self.store, self._any_id())

    def delete(self):
        delete_article(self.store, self._any_id())

    def flag(self):
        self.publish()
        for monitor in self.monitors:
            flag = self.chance.choice(("irrelevant", "important"))
            flagging = Flagging(ids=[min(self._of_the_last_story())], flag=flag)
            flag_stories(self.service, monitor.id, LOCAL, flagging)

    def change_synonyms(self):
        add_sets(self.store, [self.chance.sample(WORDS, 2)], replace=True)

    def change_names(self):
        """What has just arrived then waits to be judged, and so does everything older."""
        self.publish()
        aliases = () if self.subject.aliases == (ALIAS,) else (ALIAS,)
        self.subject = change_subject(self.store, self.subject.id, Names(WATER.name, aliases))

    def change_plan(self):
        plan = Plan(name="供水", events=self.chance.sample(WORDS, 2))
        change_monitor(self.service, self.chance.choice(self.monitors[:3]).id, plan)

    def fail_a_turn(self):
        self.seeds += 1
        with suppress(ZeroDivisionError), write_turn(self.store) as writer:
            once = {each.id: each for each in self.articles(self.seeds - 1)}
            batch = prepare_all([*once.values()], writer.segmenter)
            writer.put(batch, dict.fromkeys(once, self.seeds))
            raise ZeroDivisionError

    def round(self, later, printing):
        self.hook.received.clear()
        check = check_monitors if printing else deliver_alerts
        reports = list(check(self.service, Webhook(self.hook.url), self.now + later))
        told = map_reduce(
            reports, lambda r: r.monitor.id, lambda r: (r.stories, r.surges, str(r.failure))
        )
        bodies = [body for _, body in self.hook.received]
        stored = self.records()
        marks = [{each.id: each for each in stored[kind]} for kind in (Monitor, Channel, Spike)]
        return Round(told, sorted(bodies, key=json.dumps), marks)

    def records(self):
        return {kind: list(Records(self.store, kind).find()) for kind in KEPT}

    def go_back_to(self, records):
        for kind, some in records.items():
            remove_matching(self.store, kind.KIND, {"match_all": {}})
            Records(self.store, kind).put(*some)

    def _about(self, seed):
        chance = random.Random(seed)
        return chance.choice(HAPPENINGS), chance.choice((WATER.name, ALIAS, "北岭汽车"))

    def _any_id(self, q=""):
        return self.chance.choice(sorted(ids_of(self.service, q=q)) or ["none"])

    def _of_the_last_story(self):
        return {each for each in ids_of(self.service) if each.startswith(f"{self.seeds - 1}-")}


EVENTS = (
    History.publish,
    History.reprint_or_edit,
    History.reprint_or_edit,
    History.publish_elsewhere,
    History.correct,
    History.merge,
    History.split,
    History.delete,
    History.flag,
    History.change_synonyms,
    History.change_names,
    History.change_plan,
    History.fail_a_turn,
)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_rounds_tell_the_same_and_leave_the_same_marks_without_it(store, hook, monkeypatch, seed):
    history, clock, accepted = History(store, hook, seed), WriteClock(store), hook.answer
    chance, seen = history.chance, Counter()
    own_look, screen = watching.new_stories, Screen._screen

    def counted(*arguments):
        stories = own_look(*arguments)
        seen[side] += len(stories)
        return stories

    def never_failing(*arguments):
        seen["unfinished"] += 1
        screen(*arguments)
        seen["unfinished"] -= 1

    monkeypatch.setattr(watching, "new_stories", counted)
    monkeypatch.setattr(Screen, "_screen", never_failing)
    for event in chance.sample(EVENTS, len(EVENTS)):
        for each in (event, *chance.sample(EVENTS, chance.randrange(2))):
            with suppress(InputError):
                each(history)
        hook.answer = (500, {}) if chance.random() < 0.2 else accepted
        when = timedelta(hours=chance.choice((0, 0, 2, 4))), chance.random() < 0.7
        before, turn = history.records(), clock.last_ends()
        side = "screened"
        screened = history.round(*when)
        if clock.last_ends() != turn:  # It has judged, so its first monitors saw an earlier turn.
            history.go_back_to(before)
            judging, screened = screened, history.round(*when)
            for each in history.monitors[-2:]:
                assert judging.told[each.id] == screened.told[each.id]
        history.go_back_to(before)
        with monkeypatch.context() as patch:
            patch.setattr(Screen, "pass_through", lambda *_: None)
            side = "plain"
            plain = history.round(*when)
        assert screened == plain, event.__name__
    assert seen["unfinished"] == 0
    assert 0 < seen["screened"] < seen["plain"]


@pytest.mark.slow
def test_more_monitors_take_no_more_searches(store, engine_url):
    service, searches = Service(store), []
    write_articles(store, story("old", words="停水"))
    first = create_monitor(service, Plan(name="供水", q="停水"), Alerts())
    write_articles(store, [*story("old", 2, "停水"), *story("new", 2, "停水")])
    for count in (3, 30):
        plans = (Plan(name="供水", q=f"停水|w{number}") for number in range(count))
        copies = (first.but(id=f"{at:x}", plan=plan) for at, plan in enumerate(plans))
        Records(store, Monitor).put(first, *copies)
        with FaultProxy(engine_url) as proxy:
            reports = list(check_monitors(Service(proxy.store(store))))
        assert [[s.id[:3] for s in each.stories] for each in reports] == [["new"]] * (count + 1)
        searches.append(sum(each.path.endswith("/_search") for each in proxy.requests))
    assert searches[1] <= searches[0]


@pytest.mark.slow
def test_what_is_too_much_for_it_or_fails_in_it_is_told_all_the_same(
    store, engine_url, monkeypatch
):
    create_monitor(Service(store), Plan(name="供水", q="停水"))

    def told(store, seed):
        write_articles(store, [*story(f"{seed}a", 2, "停水"), *story(f"{seed}b", words="停水")])
        (report,) = check_monitors(Service(store))
        return sorted(each.copies for each in report.stories)

    for limit in ("_MOST_MATCHES", "_MOST_CHANGED"):
        with monkeypatch.context() as patch:
            patch.setattr(arrivals, limit, 2)
            assert told(store, limit) == [1, 2]
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = lambda r: Response(429, {}) if b'"each"' in r.body else None
        assert told(proxy.store(store), "busy") == [1, 2]


@pytest.mark.slow
def test_marks_that_are_stored_together_undo_no_edit_and_no_deletion(store, engine_url):
    service = Service(store)
    edited, deleted, _ = (create_monitor(service, Plan(name=name, q="停水")) for name in "甲乙丙")
    write_articles(store, story("a"))
    meanwhile = [
        lambda: change_monitor(service, edited.id, Plan(name="丁", q="断水")),
        lambda: Records(store, Monitor).remove(deleted.id),
    ]

    def intercept(request):
        while meanwhile and b"if_seq_no" in request.body:
            meanwhile.pop()()

    with FaultProxy(engine_url) as proxy:
        proxy.intercept = intercept
        assert not any(each.failure for each in check_monitors(Service(proxy.store(store))))
    latest = WriteClock(store).last_finished()
    left = {each.plan.name: each.reported for each in list_monitors(service)}
    assert left == {"丁": latest, "丙": latest}


@pytest.mark.slow
def test_a_check_that_is_broken_off_has_printed_only_what_it_was_asked_past(store):
    service = Service(store)
    for name in "甲乙丙":
        create_monitor(service, Plan(name=name, q="云溪"))
    write_articles(store, story("a"))
    check = check_monitors(service)
    printed, _ = next(check), next(check)
    check.close()
    again = {each.monitor.id for each in check_monitors(service) if each.stories}
    assert again == {each.id for each in list_monitors(service)} - {printed.monitor.id}

"""Nothing is lost while processes are killed and paused under load. Run by `make soak`.

The seed fixes the faults, but not how the processes interleave. The logs stay in pytest's folder.
"""

import json
from collections import Counter

import pytest

from engine.backoff import backoff
from tests.sites import Site
from tests.soak.faults import planned
from tests.soak.installation import installed
from tests.soak.ledger import TOWNS, Ledger, grouped, text_of, town_of
from tests.soak.running import soak

pytestmark = pytest.mark.soak

# A killed service's jobs wait for their leases, and then for their turn.
SECONDS_TO_CATCH_UP = 60


@pytest.fixture(scope="module")
def site():
    """Serves the feed, and receives the alerts."""
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def installation(site, tmp_path_factory):
    addresses = {"private_addresses": site.place, "webhook_url": f"{site.url}/alerts"}
    intervals = {"collect_interval": 3, "alert_interval": 3, "clean_up_interval": 30}
    with installed(tmp_path_factory.mktemp("soak"), **addresses, **intervals) as installation:
        yield installation


@pytest.fixture(scope="module")
def service(installation):
    return installation.services[0]


@pytest.fixture(scope="module")
def ledger(installation, site, pytestconfig):
    ledger, seed = Ledger(), pytestconfig.getoption("seed")
    soak(installation, site, ledger, planned(seed, pytestconfig.getoption("faults")), seed)
    print(f"{len(ledger.sent):,} articles, {len(ledger.corrected)} corrected stories,", end=" ")
    print(f"{len(ledger.records)} other records and {ledger.searches} searches.")
    return ledger


@pytest.fixture(scope="module")
def stored(service, ledger):
    """Once the subscription has had time for the last items."""
    (feed,) = service.ask("GET", "/api/subscriptions").json()["subscriptions"]
    for _ in backoff(SECONDS_TO_CATCH_UP, first=2):
        service.ask("POST", f"/api/subscriptions/{feed['id']}/fetch")
        if service.ask("GET", "/api/search/count").json()["articles"] >= len(ledger.standing()):
            break
    return exported(service)


def exported(service):
    answer = service.ask("GET", "/api/search/export", params={"format": "jsonl", "dedup": "off"})
    articles = [*map(json.loads, answer.iter_lines())]
    assert len({each["url"] for each in articles}) == len(articles)
    return {each["url"]: each for each in articles}


def stories_in(articles):
    return grouped({url: each["story_id"] for url, each in articles.items()})


def texts_in(articles):
    return {(url, each["content"], each["author"]) for url, each in articles.items()}


def corrected_tones_in(articles):
    return {url: each["tone"] for url, each in articles.items() if each["tone_by"] == "person"}


def stories_told(site):
    """Each with its monitor's name. A sender that was killed may have left half a message."""
    whole = [v for v in site.visits if v.body and len(v.body) == int(v.headers["content-length"])]
    alerts = [json.loads(visit.body) for visit in whole]
    return [(a["monitor"]["name"], story["url"]) for a in alerts for story in a.get("stories", ())]


def test_every_article_is_there_as_it_was_last_acknowledged(ledger, stored):
    assert texts_in(stored) == texts_in(ledger.standing())


def test_copies_are_one_story_but_for_splits_and_merges(ledger, stored):
    assert stories_in(stored) == ledger.stories()


def test_corrected_tones_hold(ledger, stored):
    tones = {url: ledger.tones.get(url) or ledger.tones.get(text_of(url)) for url in stored}
    assert corrected_tones_in(stored) == {url: tone for url, tone in tones.items() if tone}


def test_no_other_record_is_lost(service, ledger):
    answers = {path: service.ask("GET", path).text for path in dict(ledger.records)}
    assert [(path, held) for path, held in ledger.records if held not in answers[path]] == []


def test_each_monitor_has_told_its_stories_and_no_others(site, ledger, stored):
    due = {(town_of(text_of(url)), ledger.group_of(url)) for url in stored}
    for _ in backoff(SECONDS_TO_CATCH_UP, first=1):
        told = Counter((town, ledger.group_of(url)) for town, url in stories_told(site))
        if told.keys() >= due:
            break
    print(f"{len(told):,} stories were told, {told.total() - len(told)} times more than once.")
    assert told.keys() == due
    assert {town for town, _ in told} == set(TOWNS)


def test_no_search_gave_a_wrong_answer(ledger):
    print(f"{ledger.seen_in_parts} times a story was seen in parts.")
    assert ledger.searches
    assert ledger.wrong_answers == []


def test_a_rebuild_gives_the_same_articles_stories_and_tones(installation, service, stored):
    assert installation.importer.run("rebuild") == 0
    rebuilt = exported(service)
    for view in (texts_in, stories_in, corrected_tones_in):
        assert view(rebuilt) == view(stored)


@pytest.mark.usefixtures("ledger")
def test_nothing_crashed_or_answered_with_a_server_error(installation):
    assert [error for each in installation.services for error in each.server_errors] == []
    logs = [each.log for each in (*installation.services, installation.importer)]
    assert [log for log in logs if "Traceback" in log.read_text()] == []

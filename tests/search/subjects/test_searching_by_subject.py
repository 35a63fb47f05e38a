"""Every answer by subject, against a scan of the articles."""

import csv
import io
from collections import Counter, defaultdict
from itertools import pairwise
from math import log10

import pytest

from indexer.writing.writer import write_articles
from search.paging import heat
from search.paging.results import search_page
from search.paging.risks import KIND_WEIGHTS, ROLE_WEIGHTS
from search.query.criteria import Search
from search.service import Service
from tests.searching import hits_of, ids_of, pages_of
from tests.subjects import MOTORS, WATER, judged_subject, news, scanned, stamped

ARTICLES = news()
SCAN = scanned(ARTICLES, WATER)
LISTED = {
    id_: each
    for id_, each in SCAN.items()
    if each[0] in ("main", "section") or each[1] == "negative"
}


@pytest.fixture(scope="module")
def service(new_store):
    store = new_store(shards=2)
    write_articles(store, ARTICLES[::2])
    return Service(store)


@pytest.fixture(scope="module")
def rival(service):
    return judged_subject(service.store, MOTORS)


@pytest.fixture(scope="module")
def subject(service, rival):
    """Half of its articles are judged by the job, and half as they arrive."""
    subject = judged_subject(service.store)
    write_articles(service.store, ARTICLES[1::2])
    return subject


@pytest.fixture(scope="module")
def get(service, subject, client_of):
    client = client_of(service.store)
    return lambda path, **more: client.get(path, params={"subject": subject.id} | more)


def test_each_subject_has_its_own_mentions(service, subject, rival):
    assert stamped(service, subject) == SCAN
    assert stamped(service, rival) == scanned(ARTICLES, MOTORS) != SCAN
    assert {"main", "passing", "other"} <= {role for role, *_ in SCAN.values()}
    assert {tone for _, tone, *_ in LISTED.values()} == {"negative", "neutral", "positive"}


def test_filters_go_by_the_mention(service, subject):
    def found(**criteria):
        return ids_of(service, subject=subject.id, **criteria)

    assert found() == LISTED.keys()
    for role in ("main", "section", "passing", "other"):
        assert found(role=[role]) == {id_ for id_ in SCAN if SCAN[id_][0] == role}
    for tone in ("negative", "neutral", "positive"):
        wanted = {id_ for id_ in LISTED if LISTED[id_][1] == tone}
        assert found(tone=[tone]) == found(q=f"tone:{tone}") == wanted
    for risk in filter(None, KIND_WEIGHTS):
        assert found(risk=[risk]) == {id_ for id_ in SCAN if SCAN[id_][2] == risk}
    assert found(q="早报") == {a.id for a in ARTICLES if "早报" in a.title and a.id in LISTED}


def test_a_search_within_a_subject_takes_that_subject(service, subject, rival):
    within = Search(subject=subject.id).as_within()
    negative = {id_ for id_ in LISTED if LISTED[id_][1] == "negative"}

    assert ids_of(service, within=within, tone=["negative"]) == negative
    assert ids_of(service, within=within, role=["other"]) == {
        id_ for id_ in SCAN if SCAN[id_][0] == "other"
    }
    both = ids_of(service, subject=rival.id) & LISTED.keys()
    assert ids_of(service, within=within, subject=rival.id) == both != set()


def test_the_snippet_is_the_sentence_about_the_subject(service, subject):
    for hit in hits_of(service, subject=subject.id):
        assert (hit.snippet, hit.tone) == (LISTED[hit.id][3], LISTED[hit.id][1])
        assert "<mark>云溪水务</mark>" in hit.snippet_html


def test_a_list_says_what_it_leaves_out(get):
    hidden = Counter(SCAN[id_][0] for id_ in SCAN.keys() - LISTED.keys())

    for path in ("/api/search", "/api/search/count"):
        answer = get(path).json()
        assert (answer["left_out"], answer["pending"]) == (hidden, 0)
    assert get("/api/search", role=["other", "passing"]).json()["left_out"] == {
        "passing": 0,
        "other": 0,
    }


def test_charts_topics_and_exports_have_the_tone_toward_the_subject(get):
    tones = Counter(tone for _, tone, *_ in LISTED.values())
    overview, topics = get("/api/search/overview").json(), get("/api/search/topics", size=99).json()
    table = get("/api/search/export", format="csv", dedup="off").content.decode("utf-8-sig")

    assert {each["name"]: each["articles"] for each in overview["tones"]} == tones
    for parts in (overview["timeline"]["periods"], topics["topics"]):
        assert sum((Counter(each["tones"]) for each in parts), Counter()) == tones
        assert sum(each["articles"] for each in parts) == len(LISTED)
    assert {
        row["id"].strip(): (row["role"], row["tone"], row["risk"] or None, row["evidence"])
        for row in csv.DictReader(io.StringIO(table))
    } == LISTED
    assert "主要对象" in get("/api/search/export", format="csv", headers="zh").text


@pytest.mark.parametrize("dedup", ["story", "exact", "simhash", "off"])
def test_the_worst_come_first_on_every_page(service, subject, dedup):
    results = defaultdict(list)
    for each in ARTICLES:
        if each.id in LISTED:
            results[each.id if dedup == "off" else each.id.split("-")[0]].append(each)

    def risk_of(copies):
        role, tone, risk, _ = LISTED[copies[0].id]
        spread = sum(1 + int(each.extra["转发"]) / 100 for each in copies)
        return (tone == "negative") * KIND_WEIGHTS[risk] * ROLE_WEIGHTS[role] * (1 + log10(spread))

    wanted = sorted(results.values(), key=lambda c: (risk_of(c), c[0].published_at), reverse=True)
    search = Search(subject=subject.id, sort="risk", dedup=dedup)
    pages = pages_of(service, 4, **search.model_dump())

    assert [(hit.published_at, hit.copies) for page in pages for hit in page.hits] == [
        (copies[0].published_at, len(copies)) for copies in wanted
    ]
    for earlier, page in pairwise(pages):
        assert search_page(service, search, 4, page.prev_cursor).hits == earlier.hits


def test_results_past_the_limit_still_go_by_severity(service, subject, monkeypatch):
    monkeypatch.setattr(heat, "MAX_HOT_RESULTS", 2)
    (page,) = pages_of(service, 100, subject=subject.id, sort="risk", tone=["negative"])
    rest = [KIND_WEIGHTS[h.mention.risk] * ROLE_WEIGHTS[h.mention.role] for h in page.hits[2:]]

    assert page.past_heat_limit
    assert rest == sorted(rest, reverse=True) != sorted(rest)


@pytest.mark.parametrize("asked", [{"role": "main"}, {"risk": "legal"}, {"sort": "risk"}])
def test_what_belongs_to_a_subject_needs_one(get, asked):
    answer = get("/api/search", subject="", **asked)
    assert answer.status_code == 400
    assert "belong to a subject" in answer.text


def test_an_empty_list_suggests_filters_to_lift(get):
    answer = get("/api/search", q="评论", role="main", sort="risk").json()
    assert [each["without"] for each in answer["suggestions"]] == [["subject", "role"]]

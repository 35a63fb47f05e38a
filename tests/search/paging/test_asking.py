"""Plain questions through the API, the pages and the command."""

from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from indexer.writing.writer import write_articles
from search.query.synonyms.sets import add_set
from tests.searching import story

QUESTION = "电动车最近有什么起火的新闻"


@pytest.fixture(scope="module")
def store(new_store):
    store, lately = new_store(), datetime.now(UTC) - timedelta(days=2)
    fresh = story("fresh", words="一辆电动车昨夜起火", published_at=lately)
    write_articles(store, [*fresh, *story("old", words="电动车充电时起火，北岭电厂抢修")])
    add_set(store, ["北岭热电", "北岭电厂"])
    return store


def sent_to(client, **asked):
    answer = client.get("/search", params=asked, follow_redirects=False)
    link = urlsplit(answer.headers.get("location", ""))
    return {name: " ".join(each) for name, each in parse_qs(link.query).items()}, link.fragment


def test_the_api_gives_a_search_that_can_be_run_and_the_words_behind_it(client):
    answer = client.get("/api/ask", params={"q": QUESTION}).json()
    assert (answer["search"], answer["view"]) == ({"q": "电动车 起火", "since": "30d"}, "results")
    assert [(each["words"], each["search"]) for each in answer["reading"]] == [
        ("电动车", {"q": "电动车"}),
        ("最近", {"since": "30d"}),
        ("起火", {"q": "起火"}),
    ]
    hits = client.get("/api/search", params=answer["search"]).json()["hits"]
    assert [hit["id"] for hit in hits] == ["fresh-0"]
    assert client.get("/api/search", params={"q": QUESTION}).json()["hits"] == []


@pytest.mark.parametrize(
    "query",
    [
        '"电动车起火"',
        "电动车起火 -招聘",
        "电动车-起火",
        "来源:电动车起火",
        "(电动车",
        "为什么呢",
        "",
    ],
)
def test_what_is_no_question_is_left_as_it_was_typed(client, query):
    answer = client.get("/api/ask", params={"q": query}).json()
    assert answer == {"search": {"q": query}, "view": "results", "reading": []}
    assert sent_to(client, q=query) == ({}, "")


def test_a_word_with_synonyms_stays_whole(client):
    assert sent_to(client, q="北岭热电在抢修吗")[0]["q"] == "北岭热电 抢修"


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        {"q": "电动车充电"},
        {"q": "电动车充电", "source": "云溪日报"},
        {"q": "鲸鱼搁浅"},
        {"q": QUESTION, "exact": "true"},
    ],
    ids=["has hits", "has hits but for a filter", "has none as keywords either", "exact"],
)
def test_the_page_keeps_to_the_exact_search(client, asked):
    assert sent_to(client, **asked) == ({}, "")


@pytest.mark.parametrize(
    ("question", "state", "section"),
    [
        ("谁最先报道电动车起火", {"sort": "oldest"}, ""),
        ("电动车起火的经过", {"by": "review"}, ""),
        ("电动车起火各方怎么回应", {"by": "review"}, "statements"),
        ("电动车起火有哪些热点", {"by": "topic"}, ""),
    ],
)
def test_a_view_leads_to_its_tab(client, question, state, section):
    found, fragment = sent_to(client, q=question, tag="消防")
    del found["read"]
    assert found == {"q": "电动车 起火", "question": question, "tag": "消防", **state}
    assert fragment == section


@pytest.mark.slow
def test_a_subject_is_named_by_its_id_and_a_monitor_reads_no_question(client):
    subject = client.post("/api/subjects", json={"name": "云帆车业"}).json()["id"]
    search = client.get("/api/ask", params={"q": "云帆车业有质量问题吗"}).json()["search"]
    assert search == {"subject": subject, "risk": ["quality"]}
    assert "质量投诉</span>" in client.get("/search", params={"q": "云帆车业有质量问题吗"}).text
    monitor = client.post("/api/monitors", json={"name": "车", "q": "电动车"}).json()["id"]
    assert sent_to(client, q=QUESTION, monitor=monitor) == ({}, "")


@pytest.mark.slow
def test_the_command_says_how_it_read_the_question(tingchao):
    printed = tingchao("search", QUESTION).stdout
    assert "最近: --since 30d" in printed
    assert "1 articles" in printed
    assert "0 articles" in tingchao("search", QUESTION, "--exact").stdout
    assert '"hits":[]' in tingchao("search", QUESTION, "--json").stdout
    assert "--topic=" in tingchao("search", "电动车起火有哪些热点").stdout

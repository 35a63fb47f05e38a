"""What each tool answers, against what the API and the pages say."""

import re

import pytest
from httpx2 import URL

from corpus.article import Article
from indexer.writing.writer import write_articles
from workbench.assistant import drafting, finding

pytestmark = pytest.mark.slow

WATER = {"monitor": "云溪供水"}


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from objects_in(each)


def without_quoted(value):
    if isinstance(value, dict):
        return [without_quoted(each) for name, each in value.items() if name != "quoted"]
    return [*map(without_quoted, value)] if isinstance(value, list) else value


def pages_of(assistant, tool, by, **asked):
    yield (page := assistant(tool, **asked))
    while f"next_{by}" in page:
        yield (page := assistant(tool, **asked, **{by: page[f"next_{by}"]}))


def test_a_search_pages_through_what_the_api_finds(viewer, api):
    asked = {"q": "云溪 -招聘", "sort": "newest", "tone": "negative"}
    pages = [*pages_of(viewer, "search", "cursor", size=3, **asked)]
    hits = api.get("/api/search", params=asked | {"size": 100}).json()["hits"]
    assert len(pages) > 1
    assert [(e["id"], e["copies"]) for page in pages for e in page["hits"]] == [
        (each["id"], each["copies"]) for each in hits
    ]
    assert {(page["stories"], page["articles"]) for page in pages} == {
        (len(hits), sum(each["copies"] for each in hits))
    }


def test_a_subject_is_named_and_its_hits_say_what_hurts_it(viewer, api):
    (subject,) = (e for e in api.get("/api/subjects").json()["subjects"] if e["name"] == "星驰汽车")
    hits = api.get("/api/search", params={"subject": subject["id"], "sort": "risk"}).json()["hits"]
    found = viewer("search", subject="星馳汽車", sort="risk", since=None)["hits"]
    assert hits[0]["mention"]["risk"]
    assert [(e["id"], e["role"], e.get("risk")) for e in found] == [
        (e["id"], e["mention"]["role"], e["mention"]["risk"]) for e in hits
    ]


def test_what_is_new_is_the_users_own_and_stays_new(viewer, analyst, api, tokens):
    def new_for(assistant):
        (water,) = (e for e in assistant("watchlist")["monitors"] if e["name"] == "云溪供水")
        listed = assistant("search", only_new=True, size=50, **WATER)["hits"]
        assert len(listed) == water["new_stories"]
        return water

    before = new_for(analyst)
    headers = {"authorization": f"Bearer {tokens['viewer']}"}
    api.post(f"/api/monitors/{before['id']}/seen", headers=headers).raise_for_status()
    assert new_for(viewer)["new_stories"] == 0
    assert new_for(analyst)["new_stories"] == before["new_stories"] > 0


def test_figures_are_the_apis(viewer, api):
    asked = {"q": "云溪 水"}

    def of_api(name, **more):
        return api.get(f"/api/search/{name}", params=asked | more).json()

    overview = viewer("overview", **asked)
    assert overview["tones"] == {e["name"]: e["articles"] for e in of_api("overview")["tones"]}
    assert sum(overview["trend"]["articles"].values()) == of_api("count")["articles"]

    topics = [
        e for page in pages_of(viewer, "topics", "skip", size=4, **asked) for e in page["topics"]
    ]
    assert len(topics) > 4
    assert [each["id"] for each in topics] == [each["id"] for each in of_api("topics")["topics"]]
    assert viewer("search", topic=topics[0]["id"])["articles"] == topics[0]["articles"]

    review, told = viewer("review", **asked), of_api("review", size=10)
    assert [e["quoted"]["sentence"] for e in review["milestones"]] == [
        e["sentence"] for e in told["milestones"]
    ]
    assert len(review["statements"]) == sum(len(e["statements"]) for e in told["statements"]) > 0

    voices = viewer("share_of_voice", queries=["星驰", "澄光"])["voices"]
    compared = api.get("/api/voices", params={"q": ["星驰", "澄光"]}).json()["voices"]
    assert [e["articles"] for e in voices] == [e["articles"] for e in compared]


@pytest.mark.parametrize(
    ("tool", "asked"),
    [
        ("watchlist", {}),
        ("search", WATER | {"q": "停水", "size": 2}),
        ("overview", WATER),
        ("topics", WATER | {"size": 2}),
        ("review", WATER | {"size": 2}),
        ("share_of_voice", {"subjects": "星驰汽车", "monitors": "云溪供水"}),
    ],
)
def test_every_item_has_a_link_that_opens(viewer, api, tool, asked):
    found = [*objects_in(viewer(tool, **asked))]
    links = {URL(each["link"]) for each in found if "id" in each or "link" in each}
    assert {link.host for link in links} == {"tingchao.example"}
    assert {api.get(link.raw_path.decode()).status_code for link in links} == {200}


@pytest.mark.parametrize("tool", ["search", "overview", "topics", "review", "read_article"])
def test_what_strangers_wrote_stands_only_under_quoted(viewer, tool):
    answer = viewer(tool, **{"id": "water-1"} if tool == "read_article" else {"q": "云溪 水"})
    chinese = re.compile("[一-鿿]")
    assert chinese.search(str(answer))
    assert not chinese.search(str(without_quoted(answer)))
    assert "`quoted`" in answer["notice"]


def test_a_doubtful_query_brings_the_apis_warnings(viewer, api):
    query = "停水 or 断水"
    (warning,) = api.get("/api/search", params={"q": query}).json()["warnings"]
    for tool in ("search", "overview", "topics", "review"):
        assert viewer(tool, q=query)["warnings"] == [warning]
    assert viewer("share_of_voice", queries=[query])["voices"][0]["warnings"] == [warning]


@pytest.mark.parametrize(
    ("tool", "question", "answering"),
    [
        ("search", "星驰汽车最近有什么负面新闻", "search"),
        ("overview", "云溪停水是谁最先报道的", "search"),
        ("topics", "云溪停水的经过", "review"),
        ("review", "水务集团是怎么回应的", "review"),
    ],
)
def test_a_question_finds_nothing_and_is_told_the_call_that_answers_it(
    viewer, api, tool, question, answering
):
    exact = viewer(tool, q=question)
    assert exact["stories"] == 0
    assert api.get(URL(exact["link"]).raw_path.decode(), follow_redirects=False).status_code == 200
    call = exact["question"]
    assert call["arguments"] == api.get("/api/ask", params={"q": question}).json()["search"]
    assert call["tool"] == answering
    answer = viewer(answering, **call["arguments"])
    assert answer["stories"] > 0
    assert "question" not in answer


def test_a_passage_is_traced_as_the_api_traces_it(viewer, api):
    text = "\n".join(api.get(f"/api/articles/{e}").json()["content"] for e in ("water-1", "fire"))
    hits = [
        e for page in pages_of(viewer, "trace", "skip", text=text, size=1) for e in page["hits"]
    ]
    traced = api.post("/api/trace", json={"text": text}).json()["hits"]
    assert len(traced) > 1
    assert [(e["id"], e["shared_characters"]) for e in hits] == [
        (e["id"], e["shared"]) for e in traced
    ]
    for each in hits:
        content = api.get(f"/api/articles/{each['id']}").json()["content"]
        assert each["quoted"]["passages"][0].removesuffix("…") in content
    assert (
        viewer("trace", id="fire")["stories"] == api.get("/api/articles/fire/trace").json()["total"]
    )


def test_a_long_article_and_a_long_watchlist_come_in_pages(viewer, store, monkeypatch):
    text = "".join(f"第{n}号航标灯亮了。" for n in range(900))
    write_articles(store, [Article(id="long/a b", content=text)])
    pages = [*pages_of(viewer, "read_article", "offset", id="long/a b")]
    assert len(pages) == 3
    assert "".join(page["quoted"]["content"] for page in pages) == text
    assert f"{len(text)} characters" in viewer.error(
        "read_article", id="long/a b", offset=len(text)
    )

    monkeypatch.setattr(finding, "WATCHED_A_PAGE", 2)
    pages = pages_of(viewer, "watchlist", "skip")
    assert [(len(e["monitors"]), len(e["subjects"])) for e in pages] == [(2, 0), (1, 1), (0, 1)]


@pytest.mark.parametrize(
    ("tool", "asked", "told"),
    [
        ("search", {"sinse": "7d"}, "Did you mean `since`?"),
        ("search", {"tone": "angry"}, "'negative', 'neutral' or 'positive'"),
        ("search", {"size": 500}, "`size`: Input should be less than or equal to 50"),
        ("search", {"q": "(云溪"}, "parenthesis is not closed"),
        ("search", {"cursor": "x"}, "start again without one"),
        ("search", {"flag": "important"}, "Add `monitor`"),
        ("overview", {"since": "last week"}, "an age such as 24h"),
        ("topics", {"subject": "北岭航空"}, "星驰汽车"),
        ("review", {"monitor": "供水"}, "云溪供水"),
        ("share_of_voice", {}, "`subjects`, `monitors` or `queries`"),
        ("trace", {"id": "water-1", "text": "停水"}, "either"),
        ("read_article", {}, "`read_article` takes id, offset"),
        ("read_report", {"section": "risks"}, "Add the draft's `id`"),
    ],
)
def test_a_bad_argument_is_told_how_to_mend_it(viewer, tool, asked, told):
    assert told in viewer.error(tool, **asked)


def test_a_bug_is_logged_and_not_shown(viewer, monkeypatch, caplog):
    def fail(*_):
        raise KeyError("a secret")

    monkeypatch.setattr(finding, "find_article", fail)
    assert "secret" not in viewer.error("read_article", id="water-1")
    assert "a secret" in caplog.text


def last_change(api):
    entry = api.get("/api/audit", params={"size": 1}).json()["entries"][0]
    return entry["by"], entry["action"], entry["outcome"], entry["details"].get("via")


def test_a_flag_is_the_users_and_is_audited(analyst, api):
    analyst("flag_story", id="water-2", flag="important", note="影响三万户。", **WATER)
    assert last_change(api) == ("analyst", "flag", "done", "assistant")
    (hit,) = analyst("search", flag="important", **WATER)["hits"]
    assert hit["id"].startswith("water-")
    assert hit["notes"] == [{"by": "analyst", "note": "[AI] 影响三万户。"}]

    log = api.get("/api/audit").json()
    assert "no article" in analyst.error("flag_story", id="gone", flag="handled", **WATER)
    assert api.get("/api/audit").json() == log


def test_a_section_is_written_with_its_sources_and_marked(analyst, api, monkeypatch):
    draft = api.post("/api/reports", json={"q": "云溪 停水"}).json()
    assert analyst("read_report")["reports"][0]["id"] == draft["id"]
    asked = {"report": draft["id"], "section": "risks"}
    key = analyst("write_section", text="风险可控。", **asked)["item"]["key"]
    written = analyst("write_section", text="风险上升。", cite=["water-1"], key=key, **asked)
    assert written["unaccepted"] == 1
    assert last_change(api) == ("analyst", "report_change", "done", "assistant")
    printed = api.get(f"/api/reports/{draft['id']}", params={"format": "html"}).text
    assert "【AI 助手起草，未经采纳】风险上升。" in printed

    monkeypatch.setattr(drafting, "ITEMS_A_PAGE", 5)
    pages = pages_of(analyst, "read_report", "skip", id=draft["id"])
    *made, own = (item for page in pages for item in page["items"])
    sections = draft["report"]["sections"]
    assert [e["key"] for e in made] == [e["key"] for s in sections.values() for e in s][:-2]
    assert (own["key"], own["by_assistant"], own["may_rewrite"]) == (key, True, True)
    assert own["sources"] == ["https://tingchao.example/article?id=water-1"]

    kept = api.get(f"/api/reports/{draft['id']}").json()
    for faulty, told in (
        ({"section": "summary", "key": made[0]["key"]}, "leave out `key`"),
        ({"key": key, "by_assistant": False}, "no argument `by_assistant`"),
        ({"key": key, "text": " "}, "Only a person can drop"),
        ({"cite": ["gone"]}, "no article"),
    ):
        assert told in analyst.error("write_section", **asked | {"text": "另一种说法。"} | faulty)
    assert api.get(f"/api/reports/{draft['id']}").json() == kept

from datetime import UTC, datetime

import pytest

from indexer.writing.writer import write_articles
from monitoring.plans import Plan
from search.query.syntax import parse
from tests.searching import prose, story


def test_lists_are_or_within_and_and_between():
    plan = Plan(
        name="供水",
        q="甲|乙",
        subjects=["水务局", "互联网+"],
        regions=["云溪"],
        events=["停水", "OR"],
        excluded=["招聘", "-广告"],
    )
    typed = '(甲|乙) (水务局|"互联网+") 云溪 (停水|"OR") -(招聘|"-广告")'
    assert parse(plan.query()) == parse(typed)


def test_only_stories_that_did_not_match_before_are_new(store, client):
    write_articles(store, story("old", words="云溪停水"))
    plan = {"name": "供水", "regions": ["云溪"], "events": ["停水"], "excluded": ["招聘"]}
    path = f"/api/monitors/{client.post('/api/monitors', json=plan).json()['id']}"
    assert client.get(path).json()["new_stories"] == 0

    today = {"published_at": datetime.now(UTC)}
    edited = story("old", words="云溪停水", source="改过的来源")
    earlier_copy = story("old", 2, "云溪停水", minutes=-99)[1:]
    fresh = story("fresh", 3, "云溪停水", **today)
    write_articles(store, [*edited, *earlier_copy, *fresh, *story("job", words="云溪停水招聘")])
    (status,) = client.get("/api/monitors").json()["monitors"]
    assert status["new_stories"] == 1
    assert [day["articles"] for day in status["trend"]] == [0] * 13 + [3]
    new = client.get("/api/search", params={"q": status["query"], "new_after": status["seen"]})
    assert [(hit["id"][:5], hit["copies"]) for hit in new.json()["hits"]] == [("fresh", 3)]

    write_articles(
        store, [*story("meanwhile", words="云溪停水"), *story("fresh", 4, "云溪停水")[3:]]
    )
    client.post(f"{path}/seen", params={"mark": status["latest"]})
    assert client.get(path).json()["new_stories"] == 1
    client.post(f"{path}/seen")
    assert client.get(path).json()["new_stories"] == 0


def test_a_monitor_with_300_keywords_is_made_changed_and_deleted(store, client):
    words = [prose(seed, 8) for seed in range(299)] + ["云溪"]
    made = client.post("/api/monitors", json={"name": "长名单", "subjects": words}).json()
    path = f"/api/monitors/{made['id']}"
    write_articles(store, story("a"))
    assert client.get(path).json()["new_stories"] == 1
    client.put(path, json={"name": "地铁", "q": "地铁"})
    status = client.get(path).json()
    assert (status["query"], status["new_stories"]) == ("地铁", 0)
    assert client.delete(path).status_code == 204
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("plan", "told"), [({}, "needs a query"), ({"q": "(云溪", "events": ["停水"]}, "position 3")]
)
def test_a_faulty_plan_is_refused(client, plan, told):
    answer = client.post("/api/monitors", json={"name": "供水"} | plan)
    assert answer.status_code == 400
    assert told in answer.json()["detail"]

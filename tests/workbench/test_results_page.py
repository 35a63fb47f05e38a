"""The results page, as it meets a write between two clicks, a bad address or a long list."""

import pytest
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from indexer.writing.writer import write_articles
from tests.happenings import happenings
from tests.searching import story
from tests.subjects import HAPPENINGS, judged_subject, report
from workbench.pages.shared import view


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    posts = story("post", 2, "爆管", source="微博")
    write_articles(
        store,
        [
            *happenings(),
            *(each.model_copy(update={"author": f"账号{n}"}) for n, each in enumerate(posts)),
            *(story(f"cut{n}", 1, "断水", extra={"tone": "negative"})[0] for n in range(3)),
        ],
    )
    return store


def opened(client, address, status=200):
    answer = client.get(address)
    assert answer.status_code == status, answer.text
    return LexborHTMLParser(answer.text)


def link(html, label):
    return next(each for each in html.css("a") if label in each.text()).attributes["href"]


def follow(client, html, label):
    return opened(client, link(html, label))


def part(client, html, selector):
    attributes = html.css_first(selector).attributes
    return opened(client, attributes.get("data-load") or attributes["data-reload"])


def figures(client, html):
    """The page's total, and that of its chart."""
    total = int(part(client, html, ".total").text().split()[0])
    return total, int(part(client, html, "#overview").css_first(".negative .figure").text())


@pytest.mark.slow
def test_a_later_pages_figures_pass_over_an_import_and_follow_a_correction(client, store):
    first = opened(client, "/search?q=断水&tone=negative&size=1")
    write_articles(store, story("late", 2, "断水", extra={"tone": "negative"}))
    assert figures(client, follow(client, first, "下一页")) == (3, 3)

    client.post("/parts/tone?id=cut0-0&scope=story", data={"tone": "neutral"})
    assert figures(client, follow(client, first, "下一页")) == (4, 4)

    again = opened(client, "/search?q=断水&tone=negative&size=1")
    write_articles(store, story("later", 1, "断水", extra={"tone": "negative"}))
    assert figures(client, follow(client, again, "下一页")) == (4, 4)


@pytest.mark.slow
def test_a_later_pages_figures_follow_a_corrected_mention(client, store):
    write_articles(store, [report(n, HAPPENINGS[n])[0] for n in range(3)])
    water = judged_subject(store)
    first = opened(client, f"/search?subject={water.id}&size=1")
    assert figures(client, follow(client, first, "下一页")) == (3, 3)
    client.post(f"/parts/subjects/{water.id}/mention?id=0-0", data={"role": "other"})
    second = follow(client, first, "下一页")
    assert figures(client, second) == (2, 2)
    assert "同名无关 1 篇" in second.css_first(".left-out").text()


@pytest.mark.slow
def test_a_topic_stays_open_when_its_leading_story_leaves_the_filter(client):
    (fire,) = client.get("/api/search/topics?q=起火&tone=negative").json()["topics"]
    address = f"/search?q=起火&tone=negative&topic={fire['id']}"
    before = opened(client, address)
    left = 4 - fire["lead"]["copies"]
    client.post(f"/parts/tone?id={fire['lead']['id']}&scope=story", data={"tone": "neutral"})
    assert f"负面 {left}" in part(client, before, "#topic").text()
    after = opened(client, address)
    assert (len(after.css(".hit")), figures(client, after)) == (1, (left, left))


def test_a_damaged_cookie_stops_no_count(client):
    client.cookies[view.CORRECTED_COOKIE] = "junk"
    assert "2 篇" in client.get("/parts/total?q=爆管").text


def test_copies_of_a_post_name_their_accounts_and_keep_the_highlights(client):
    copies = part(client, opened(client, "/search?q=爆管"), ".drawer > div")
    assert [each.text() for each in copies.css("li .source")] == ["账号0 · 微博", "账号1 · 微博"]
    spread = follow(client, copies, "传播溯源")
    assert spread.css_first(".figures dd").text() == "账号0 · 微博"
    for html in (copies, spread):
        assert follow(client, html, "爆管").css_first("article mark").text() == "爆管"


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["重要", "全部"])
def test_the_new_stories_are_still_there_after_another_tab(client, store, tab):
    word = f"塌方{tab}"
    write_articles(store, story(f"{word}-old", 1, word))
    monitor = client.post("/api/monitors", json={"name": "路况", "q": word}).json()
    write_articles(store, story(f"{word}-new", 1, word))
    new = opened(client, f"/monitors/{monitor['id']}")
    client.post(new.css_first("[data-send-on-view]").attributes["action"])
    elsewhere = follow(client, follow(client, new, tab), "最早优先")
    (hit,) = follow(client, elsewhere, "新增").css(".hit [data-step]")
    assert URL(hit.attributes["href"]).params["id"] == f"{word}-new-0"


@pytest.mark.parametrize(
    ("bad", "status", "kept"),
    [
        ("sort=best", 422, ["微博"]),
        ("size=0&tone=angry&cursor=x", 422, ["微博"]),
        ("within=x", 422, ["微博"]),
        ("monitor=abc", 404, []),
        ("flag=important", 400, []),
        ("since=某天", 400, []),
    ],
)
def test_a_bad_parameter_keeps_the_query_and_offers_a_way_on(client, bad, status, kept):
    refused = opened(client, f"/search?q=爆管&source=微博&{bad}", status)
    assert refused.css_first("input[name=q]").attributes["value"] == "爆管"
    way_on = link(refused, "重新检索")
    assert URL(way_on).params.get_list("source") == kept
    assert len(opened(client, way_on).css(".hit")) == 1


def test_every_way_out_of_one_storys_articles_folds_again(client):
    story_link = opened(client, "/parts/overview?q=爆管").css_first(".stories a").attributes["href"]
    nothing = opened(client, f"{story_link}&source=无此来源")
    for label in ("清除筛选", "仅一条报道"):
        assert "dedup" not in URL(link(nothing, label)).params
    assert "dedup=exact" in link(opened(client, "/search?source=无&dedup=exact"), "清除筛选")


@pytest.mark.parametrize("by", ["topic", "time"])
def test_more_topics_go_on_from_the_last_one_and_end_with_advice(client, monkeypatch, by):
    monkeypatch.setattr(view, "_TOPICS_LISTED", (1, 2))
    few = opened(client, f"/search?q=云溪消息&by={by}&topics=1")
    more = URL(link(few, "显示更多"))
    most = opened(client, str(more))
    assert most.css_first(f"#{more.fragment} h2").text() == few.css(".topics h2")[-1].text()
    assert ["缩短时间" in each.css_first(".pager").text() for each in (few, most)] == [False, True]

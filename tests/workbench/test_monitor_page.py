"""Nothing on a monitor's page leads outside its plan."""

import pytest
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from indexer.writing.writer import write_articles
from tests.searching import story

INSIDE = {
    "words": "云溪停水",
    "source": "云溪日报",
    "extra": {"tone": "negative"},
    "tags": ["供水"],
}
PLAN = {"q": "停水|断水", "source": ["云溪日报", "临浦晚报"], "tone": ["negative"], "tag": ["供水"]}


@pytest.fixture(scope="module")
def site(new_store, client_of):
    differences = {
        "in": {},
        "tagged": {"tags": ["供水", "民生"], "source": "临浦晚报", "words": "临浦断水"},
        "glad": {"extra": {"tone": "positive"}},
        "elsewhere": {"source": "澄光网"},
        "untagged": {"tags": ["民生"]},
        "excluded": {"author": "广告君"},
        "unrelated": {"words": "云溪大桥"},
    }
    store = new_store()
    write_articles(store, [story(n, **INSIDE | each)[0] for n, each in differences.items()])
    with client_of(store) as client:
        yield client


@pytest.fixture(scope="module")
def monitor(site):
    plan = PLAN | {"name": "供水", "exclude_author": ["广告君"]}
    return site.post("/api/monitors", json=plan).json()["id"]


def opened(site, address):
    answer = site.get(address)
    assert answer.status_code == 200, address
    return LexborHTMLParser(answer.text)


def links(html, beginning):
    return {each.attributes["href"] for each in html.css(f"main a[href^='{beginning}']")}


def listed(html):
    return {URL(each).params["id"].removesuffix("-0") for each in links(html, "/article?")}


@pytest.mark.parametrize(
    ("narrowing", "expected"),
    [
        ("", {"in", "tagged"}),
        ("tag=民生", {"tagged"}),
        ("source=澄光网&source=云溪日报", {"in"}),
        ("exclude_source=云溪日报", {"tagged"}),
        ("tone=positive", set()),
        ("within={}", {"in", "tagged"}),
    ],
)
def test_filters_only_narrow(site, monitor, narrowing, expected):
    assert listed(opened(site, f"/search?monitor={monitor}&{narrowing}")) == expected
    assert listed(opened(site, f"/delete?monitor={monitor}&{narrowing}")) == expected


@pytest.mark.parametrize("start", ["sort=newest", "tone=negative&since=1h", "q=云西"])
def test_no_link_leads_outside(site, monitor, start):
    found = set()
    for address in links(opened(site, f"/search?monitor={monitor}&{start}"), "/search?"):
        assert URL(address).params["monitor"] == monitor
        found |= listed(opened(site, address))
    assert set() < found <= {"in", "tagged"}


def test_only_names_within_the_plan_are_offered(site, monitor):
    offered = opened(site, f"/parts/names/source?monitor={monitor}&source=云溪日报").css("li")
    assert {each.attributes["data-name"] for each in offered} == set(PLAN["source"])


@pytest.mark.parametrize(
    "tab", ["flag=important", "flag=handled", "flag=irrelevant", "assignee=岚"]
)
def test_an_empty_flag_tab_leads_back_to_the_rest(site, monitor, tab):
    back = opened(site, f"/search?monitor={monitor}&{tab}").css_first(".suggestions a")
    assert listed(opened(site, back.attributes["href"])) == {"in", "tagged"}


@pytest.mark.parametrize("within", ["{}", '{"tag": []}', '{"q": "停水"}', "[]", "{"])
def test_within_that_filters_nothing_cannot_delete_everything(site, within):
    assert site.get("/api/deletion", params={"within": within}).status_code in (400, 422)


def test_the_home_page_names_each_of_its_filters(site, monitor):
    tags = " ".join(each.text() for each in opened(site, "/").css(".clipped .tag"))
    assert all(word in tags for word in ("云溪日报", "临浦晚报", "负面", "广告君"))

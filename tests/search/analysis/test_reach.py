"""The filters by tier, platform and region, and their charts, against a scan of the articles."""

import random
from collections import Counter

import pytest

from corpus.article import Article
from corpus.outlets.directory import VALUES, Listing
from corpus.regions import provinces, region_named, wordings_of
from corpus.text.folding import fold
from indexer.writing.writer import write_articles
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from search.query.outlets import sources
from search.query.outlets.entries import add_outlet
from search.service import Service
from tests.searching import NOON, ids_of, prose

# For each stored source: its outlet, tier and platform.
SOURCES = {
    "云溪日报": ("云溪日报", "local", "print"),
    "雲溪日報 - 要聞": ("云溪日报", "local", "print"),
    "news.yunxi.example": ("云溪日报", "local", "print"),
    "云溪日报客户端": ("云溪日报", "local", "app"),
    "临浦发布": ("临浦发布", "government", "wechat"),
    "微博": ("微博", "social", "weibo"),
    "街坊小报": ("街坊小报", "other", "other"),
    None: (None, "other", "other"),
}
# For each text, every region of these tests that it names.
TEXTS = {
    "义乌的商户停业": {"浙江", "金华", "义乌"},
    "寧波港恢復作業": {"浙江", "宁波"},
    "江山如画": set(),
    "江山市停水": {"浙江", "江山市"},
    "衢州江山停水": {"浙江", "江山市"},
    "迎着朝阳，祈愿和平": set(),
    "朝阳区停水": {"北京", "北京朝阳", "吉林"},
    "北京市朝阳区停水": {"北京", "北京朝阳"},
    "北京朝阳停水": {"北京", "北京朝阳"},
    "长春市朝阳区停水": {"吉林"},
    "辽宁朝阳停水": {"辽宁", "朝阳市"},
    "沈阳和平区停水": {"辽宁"},
    "北京时间八点": set(),
    "北京时间八点，北京停水": {"北京"},
    "马鞍山停水": {"安徽"},
    "青海海南州停水": {"青海"},
    "老城区和郊区停水": set(),
}
REGIONS = sorted({"海南", "天津", "河南", "山西"}.union(*TEXTS.values()))


@pytest.fixture(scope="module")
def articles():
    chance = random.Random(1)
    places = [form for each in provinces() for place in each.whole() for form in place.forms]
    texts = [*TEXTS, *("".join(chance.sample(places, 4)) for _ in range(150))]
    return [
        Article(
            id=str(number),
            content=f"{text}。{chance.choice(['rain', 'snow'])} {number}",
            source=chance.choice(list(SOURCES)),
            published_at=NOON,
        )
        for number, text in enumerate(texts)
    ]


@pytest.fixture(scope="module")
def service(new_store, articles):
    store = new_store(shards=2)
    write_articles(store, articles)
    # After the import: nothing is rebuilt.
    add_outlet(
        store, Listing(name="云溪日报", domains=["yunxi.example"], tier="local", platform="print")
    )
    add_outlet(store, Listing(name="临浦发布", tier="government", platform="wechat"))
    return Service(store)


@pytest.fixture(scope="module")
def client(service, client_of):
    with client_of(service.store) as client:
        yield client


def overview_of(client, **parameters):
    response = client.get("/api/search/overview", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def counts(shares):
    return {each["name"]: each["articles"] for each in shares}


def scan_finds(name, content):
    def holds(wording):
        rest = list(text := fold(content))
        for longer in wording.not_inside:
            for at in (at for at in range(len(text)) if text.startswith(longer, at)):
                rest[at + longer.index(wording.phrase)] = " "
        starts = (at for at in range(len(text)) if text.startswith(wording.phrase, at))
        return any(rest[at] != " " for at in starts) and not any(
            rival in text for rival in wording.not_with
        )

    return any(map(holds, wordings_of(region_named(name))))


@pytest.mark.parametrize(("trait", "at"), [("tier", 1), ("platform", 2)])
def test_a_tier_or_a_platform_finds_its_sources(service, articles, trait, at):
    for values in [*([each] for each in VALUES[trait]), ["other", SOURCES["微博"][at]]]:
        expected = {each.id for each in articles if SOURCES[each.source][at] in values}
        assert ids_of(service, **{trait: values}) == expected, values


@pytest.mark.parametrize("name", REGIONS)
def test_a_region_finds_its_places_and_not_their_namesakes(service, name):
    found = ids_of(service, region=[name])
    assert {text for at, text in enumerate(TEXTS) if str(at) in found} == {
        text for text, named in TEXTS.items() if name in named
    }


def test_the_charts_count_what_a_scan_counts(client, articles, monkeypatch):
    monkeypatch.setattr(sources, "_SOURCES_AT_ONCE", 3)
    matches = [each for each in articles if "rain" in each.content]
    found = overview_of(client, q="rain")
    for chart, at in (("outlets", 0), ("tiers", 1), ("platforms", 2)):
        assert counts(found[chart]) == Counter(
            filter(None, (SOURCES[each.source][at] for each in matches))
        )
    names = [each.label for each in provinces()]
    assert counts(found["regions"]) == Counter(
        name for each in matches for name in names if scan_finds(name, each.content)
    )


@pytest.mark.parametrize(
    "search",
    [{"q": "snow"}, {"region": "四川"}, {"region": ["浙江", "成都"], "tier": ["local", "other"]}],
)
def test_each_bar_leads_to_as_many_articles_as_it_shows(client, search):
    found = overview_of(client, **search)
    bars = [("source", each["sources"], each) for each in found["outlets"]]
    for name in ("tier", "platform", "region"):
        assert found[f"{name}s"]
        bars += [(name, each["name"], each) for each in found[f"{name}s"]]
    for name, value, bar in bars:
        counted = client.get("/api/search/count", params=search | {name: value}).json()
        assert counted["articles"] == bar["articles"], bar


def test_a_province_is_charted_by_city(client):
    cities = counts(overview_of(client, q="义乌的|宁波港", region="浙江省")["regions"])
    assert cities == {"金华": 1, "宁波": 1}


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("tier", "national", "central, provincial"),
        ("platform", "电视", "broadcast"),
        ("region", "云溪谷", "No province, city or county"),
        ("region", "朝阳", "北京朝阳区, 朝阳市"),
        ("region", [each.label for each in provinces()], "too many regions"),
    ],
)
def test_a_bad_value_is_refused_in_a_search_and_in_a_plan(client, name, value, advice):
    plan = {"name": "云溪", name: [value] if isinstance(value, str) else value}
    answers = (
        client.get("/api/search", params={name: value}),
        client.post("/api/monitors", json=plan),
    )
    for answer in answers:
        assert answer.status_code in (400, 422)
        assert advice in answer.json()["detail"]


def test_a_monitor_tells_what_is_new_in_its_tier_and_region(store):
    def post(seed, place, source):
        content = f"{place}停水，{prose(seed)}"
        write_articles(store, [Article(id=seed, content=content, source=source)])

    add_outlet(store, Listing(name="云溪日报", tier="local"))
    post("known", "义乌", "云溪日报 - 要闻")
    post("moved", "成都", "云溪日报")
    service = Service(store)
    monitor = create_monitor(service, Plan(name="浙江", tier=["市县媒体"], region=["浙江"]))
    post("known", "义乌", "云溪日报 - 头版")
    post("moved", "温州", "云溪日报")
    post("new", "杭州", "云溪日报")
    post("unlisted", "杭州", "街坊小报")
    assert ids_of(service, **dict(monitor.search(monitor.seen))) == {"moved", "new"}

"""Keeping the directory of outlets, through the API, the command and the page."""

import io

import pytest
import xlsxwriter
from selectolax.lexbor import LexborHTMLParser

from corpus.outlets.directory import shipped
from indexer.writing.writer import write_articles
from search.query.outlets.entries import directory_of
from tests.searching import story

DAILY = {"name": "云溪日报", "aliases": ["云溪网"], "tier": "local", "platform": "print"}
TABLE = [
    ["2025年媒体名单"],
    ["序号", "媒体名称", "别名", "网址", "级别", "平台"],
    ["1", "云溪日报", "云溪网、Yunxi Daily", "https://www.yunxi.example/news", "市县媒体", "报刊"],
    ["2", "临浦发布", "", "", "government", "wechat"],
]


def tier_of(store, source):
    return directory_of(store).placing(source).tier


def workbook(rows):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return data.getvalue()


def delimited(rows, separator=",", encoding="utf-8-sig"):
    return "\r\n".join(map(separator.join, rows)).encode(encoding)


def load(client, data):
    return client.post("/api/outlets/import", files={"file": ("outlets", data)})


@pytest.fixture(scope="module")
def refusing(new_store, client_of):
    """Every change that is sent here fails, so the tests can share it."""
    with client_of(new_store()) as client:
        client.post("/api/outlets", json=DAILY).raise_for_status()
        yield client


def test_each_change_applies_at_once_and_is_logged(client, store):
    def found(tier):
        return client.get("/api/search/count", params={"tier": tier}).json()["articles"]

    write_articles(store, story("a", 2, source="云溪网"))
    assert found("local") == 0
    first, again = (client.post("/api/outlets", json=DAILY).json() for _ in range(2))
    assert first == again
    assert found("local") == 2
    client.put(f"/api/outlets/{first['id']}", json=DAILY | {"tier": "省级媒体"})
    assert (found("local"), found("provincial")) == (0, 2)
    client.delete(f"/api/outlets/{first['id']}")
    assert found("other") == 2
    deleted, changed, *_ = client.get("/api/audit").json()["entries"]
    assert (deleted["action"], deleted["details"]["entry"]) == ("outlets_delete", "云溪日报")
    assert changed["details"]["tier"] == "省级媒体"


def test_a_shipped_outlet_is_overridden_and_restored(client, store):
    original = shipped()[0]
    entry = client.get("/api/outlets", params={"q": original.name}).json()["outlets"][0]
    path = f"/api/outlets/{entry['id']}"
    assert "built in" in client.delete(path).json()["detail"]

    client.post("/api/outlets", json=DAILY | {"aliases": original.aliases[:1]}).raise_for_status()
    changed = client.put(path, json=original.model_dump() | {"tier": "trade"}).json()
    assert (changed["origin"], tier_of(store, original.name)) == ("overridden", "trade")
    assert tier_of(store, original.aliases[0]) == "local", "The team gave that name away."

    client.delete(path).raise_for_status()
    assert client.get(path).json() == entry


def test_the_name_of_a_renamed_outlet_is_free_again(client, store):
    first = client.post("/api/outlets", json=DAILY).json()
    client.put(f"/api/outlets/{first['id']}", json=DAILY | {"name": "云溪晚报"})
    client.post("/api/outlets", json={"name": "云溪日报", "tier": "trade"}).raise_for_status()
    assert [tier_of(store, each) for each in ("云溪晚报", "云溪日报")] == ["local", "trade"]


@pytest.mark.parametrize(
    ("sent", "advice"),
    [
        ({"name": "雲溪日報"}, "Change that entry"),
        ({"name": "临浦网", "aliases": ["云溪网"]}, "belongs to “云溪日报”"),
        ({"name": "临浦网", "domains": ["临浦"]}, "is not a domain"),
        ({"name": "临浦网", "tier": "县级"}, "is not a tier"),
        ({"name": " 《》"}, "Give the outlet a name"),
    ],
)
def test_a_faulty_entry_is_refused(refusing, sent, advice):
    assert advice in refusing.post("/api/outlets", json=sent).json()["detail"]


@pytest.mark.parametrize(
    "data", [workbook(TABLE), delimited(TABLE), delimited(TABLE, "\t", "gb18030")], ids=range(3)
)
def test_a_table_is_loaded(client, data):
    assert load(client, data).json() == {"added": 2, "updated": 0, "unchanged": 0}
    [daily] = client.get("/api/outlets", params={"q": "yunxi"}).json()["outlets"]
    stated = DAILY | {"aliases": ["云溪网", "Yunxi Daily"], "domains": ["yunxi.example"]}
    assert stated.items() <= daily.items()


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        (
            [["name", "tier"], ["临浦网", "local"], ["临浦报", "县级"]],
            "Row 3: “县级” is not a tier",
        ),
        ([["name", "tier"], ["临浦网", "local"], ["", "local"]], "Row 3: Give the outlet a name"),
        ([["name", "aliases"], ["临浦网", "临浦报", "临浦台"]], "Row 2: It has more cells"),
        ([["name", "aliases"], ["临浦网", "临浦"], ["临浦报", "临浦"]], "belongs to"),
        ([["临浦网", "local"]], "No outlet was found"),
    ],
)
def test_a_table_with_a_fault_loads_nothing(refusing, rows, advice):
    assert advice in load(refusing, delimited(rows)).json()["detail"]
    assert refusing.get("/api/outlets", params={"q": "临浦"}).json()["outlets"] == []


def test_the_command_keeps_what_it_is_not_given(tingchao, store, tmp_path):
    added = tingchao(
        "outlets", "add", "云溪日报", "--alias", "云报", "--tier", "trade"
    ).stdout.strip()
    tingchao("outlets", "change", added, "--platform", "app")
    (table := tmp_path / "outlets.csv").write_text("name,aliases,tier\n云溪日报,云溪网,\n", "utf-8")
    assert "0 added, 1 updated" in tingchao("outlets", "import", str(table)).stdout
    listed = tingchao("outlets", "list", "云溪").stdout
    assert listed == f"{added}\t云溪日报\ttrade\tapp\tadded\t云报, 云溪网\n"
    tingchao("outlets", "remove", added)
    assert tier_of(store, "云报") == "other"


def test_a_refused_form_comes_back_as_typed_with_the_reason_in_chinese(refusing):
    page = refusing.post("/outlets", data={"name": "临浦网", "domains": "临浦"})
    assert page.status_code == 422
    assert "“临浦”不是域名" in page.text
    assert 'value="临浦网"' in page.text


@pytest.mark.parametrize("source", [None, "临浦网"])
def test_the_first_publisher_is_the_origin_that_the_text_credits(client, store, source):
    write_articles(store, story("a", 2, words="云溪网4月17日电 水管爆裂", source=source))
    page = client.get("/story", params={"id": "a-1"}).text
    assert "<dd>云溪网（据文中署名）</dd>" in page
    assert "来源不详" not in page + client.get("/article", params={"id": "a-1"}).text
    exported = client.get("/api/search/export", params={"format": "jsonl", "sort": "newest"})
    assert exported.json()["first_source"] == "云溪网"


def test_an_outlets_names_count_once_in_a_topic_and_a_briefing(client, store):
    client.post("/api/outlets", json=DAILY)
    names = ["云溪网", "云溪日报 - 要闻"]
    write_articles(store, [story("a", 2, source=name)[at] for at, name in enumerate(names)])
    [topic] = client.get("/api/search/topics").json()["topics"]
    assert topic["sources"] == 1
    monitor = client.post("/api/monitors", json={"name": "云溪", "q": "云溪"}).json()["id"]
    period = {"since": "2025-03-01", "until": "2025-03-01", "format": "json"}
    briefing = client.get(f"/api/monitors/{monitor}/briefing", params=period).json()
    assert [(each["name"], each["articles"]) for each in briefing["sources"]] == [("云溪日报", 2)]


def test_a_monitors_form_keeps_its_tiers_platforms_and_regions(client):
    scope = {"tier": ["local"], "platform": ["print"], "region": ["成都", "浙江 杭州"]}
    monitor = client.post("/api/monitors", json={"name": "云溪"} | scope).json()["id"]
    page = LexborHTMLParser(client.get(path := f"/monitors/{monitor}/edit").text)
    inputs = page.css("form.stack input[name]:is([checked], :not([type=checkbox]))")
    fields = {each.attributes["name"]: each.attributes.get("value") for each in inputs}
    client.post(path, data=fields | {"name": "临浦"})
    plan = client.get(f"/api/monitors/{monitor}").json()["plan"]
    assert (scope | {"name": "临浦"}).items() <= plan.items()

"""A change that rests on an old reading is refused, for every record that people edit."""

from dataclasses import dataclass
from functools import reduce
from operator import getitem

import pytest
from selectolax.lexbor import LexborHTMLParser

from accounts.tokens import Access
from accounts.users import add_user
from engine.editing import Stale

pytestmark = pytest.mark.slow

PASSWORD = "tide and moon"


@dataclass(frozen=True)
class Case:
    page: str
    form: str
    """How its action ends."""
    change: str
    theirs: dict
    """For the API."""
    typed: dict
    told: list
    both: dict
    """The form's fields with both edits in them."""
    mine: dict
    """For the API."""
    read: tuple
    """An address, and the way to the record in its answer."""


CASES = {
    "plan": Case(
        "/monitors/{monitor}/edit",
        "/edit",
        "PUT /api/monitors/{monitor}",
        theirs={"name": "<b>供水", "events": ["停水", "爆管"], "tone": ["negative"], "q": "云溪"},
        typed={"name": "<i>水务", "events": "停水、断水、水压"},
        told=[
            "方案名称 水 → <b>供水 （再次保存会改成你填的：<i>水务）",
            "检索式 未设置 → 云溪",
            "事件词 断水 爆管",
            "倾向 负面",
        ],
        both={"name": "<i>水务", "events": "停水、水压、爆管", "tone": "negative", "q": "云溪"},
        mine={"name": "水务", "q": "水务"},
        read=("/api/monitors/{monitor}",),
    ),
    "rules": Case(
        "/monitors/{monitor}/alerts",
        "/alerts",
        "PUT /api/monitors/{monitor}/alerts",
        theirs={"only_negative": True},
        typed={"surge": "9"},
        told=["只提醒负面内容 否 → 是"],
        both={"only_negative": "true", "surge": "9"},
        mine={"surge": 9},
        read=("/api/monitors/{monitor}",),
    ),
    "schedule": Case(
        "/monitors/{monitor}/briefings",
        "/weekly",
        "PUT /api/monitors/{monitor}/schedules/weekly",
        theirs={"weekday": 5},
        typed={"at": "09:30"},
        told=["每周 周一 → 周五"],
        both={"weekday": "5", "at": "09:30"},
        mine={"at": "09:30"},
        read=("/api/monitors/{monitor}/schedules", "schedules", 0),
    ),
    "synonyms": Case(
        "/synonyms",
        "/{set}",
        "PUT /api/synonyms/{set}",
        theirs={"words": ["涨价", "提价", "加价"]},
        typed={"words": "涨价，提价，调价"},
        told=["这一组的词 加价"],
        both={"words": "涨价、提价、调价、加价"},
        mine={"words": ["涨价", "调价"]},
        read=("/api/synonyms/{set}",),
    ),
    "subject": Case(
        "/subjects/{subject}/edit",
        "/{subject}/edit",
        "PUT /api/subjects/{subject}",
        theirs={"name": "云溪水务", "aliases": ["清源", "云水"]},
        typed={"excluded": "正本清源"},
        told=["别名 云水"],
        both={"aliases": "清源、云水", "excluded": "正本清源"},
        mine={"name": "云水集团"},
        read=("/api/subjects/{subject}",),
    ),
    "outlet": Case(
        "/outlets",
        "/{outlet}",
        "PUT /api/outlets/{outlet}",
        theirs={"name": "云溪日报", "tier": "local"},
        typed={"aliases": "云溪网"},
        told=["媒体级别 未分级 → 市县媒体"],
        both={"tier": "local", "aliases": "云溪网"},
        mine={"name": "云溪日报", "aliases": ["云溪网"]},
        read=("/api/outlets/{outlet}",),
    ),
    "subscription": Case(
        "/sources",
        "/edit#source-{source}",
        "PATCH /api/subscriptions/{source}",
        theirs={"minutes": 5},
        typed={"category": "本地"},
        told=["抓取间隔（分钟） 15 → 5"],
        both={"minutes": "5", "category": "本地"},
        mine={"category": "本地"},
        read=("/api/subscriptions", "subscriptions", 0),
    ),
    "letterhead": Case(
        "/letterhead",
        "/letterhead",
        "PATCH /api/letterhead",
        theirs={"next_report": 8},
        typed={"issuer": "云溪市网信办"},
        told=["专报下一期期号 7 → 8"],
        both={"next_report": "8", "issuer": "云溪市网信办"},
        mine={"issuer": "云溪市网信办"},
        read=("/api/letterhead",),
    ),
    "role": Case(
        "/users",
        "/ting/role",
        "PUT /api/users/ting/role",
        theirs={"role": "administrator"},
        typed={"role": "analyst"},
        told=["角色 查看者 → 管理员 （再次保存会改成你填的：分析员）"],
        both={"role": "analyst"},
        mine={"role": "analyst"},
        read=("/api/users", "users", 1),
    ),
}
every_record = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture(scope="module")
def site(new_store, client_of):
    store = new_store()
    add_user(store, "lan", "administrator", PASSWORD)
    add_user(store, "ting", "viewer", PASSWORD)
    client = client_of(store, access=Access(api_token="writer-secret"))
    client.headers["authorization"] = "Bearer writer-secret"
    return client


@pytest.fixture(scope="module")
def lasting(site):
    feed = {"url": "https://yunxi.example/feed", "paused": True}
    return {
        "set": site.post("/api/synonyms", json={"words": ["甲", "乙"]}).json()["id"],
        "subject": site.post("/api/subjects", json={"name": "云溪水务"}).json()["id"],
        "outlet": site.post("/api/outlets", json={"name": "云溪日报"}).json()["id"],
        "source": site.post("/api/subscriptions", json=feed).json()["id"],
    }


@pytest.fixture
def ids(site, lasting, case):
    """With the case's record as it first stood."""
    plan = {"name": "水", "events": ["停水", "断水"]}
    ids = lasting | {"monitor": site.post("/api/monitors", json=plan).json()["id"]}
    first = {
        "/weekly": {},
        "/{set}": {"words": ["涨价", "提价"]},
        "/{subject}/edit": {"name": "云溪水务", "aliases": ["清源"]},
        "/edit#source-{source}": {"minutes": 15, "category": ""},
        "/{outlet}": {"name": "云溪日报"},
        "/letterhead": {"issuer": "", "next_report": 7},
        "/ting/role": {"role": "viewer"},
    }
    if case.form in first:
        change(site, case, ids, first[case.form]).raise_for_status()
    return ids


def change(site, case, ids, body, **params):
    return site.request(*case.change.format(**ids).split(), json=body, params=params)


def version(site, case, ids):
    address, *way = case.read
    return reduce(getitem, way, site.get(address.format(**ids)).json())["version"]


def form_in(answer, case, ids):
    """Its action, and the fields that a browser would send."""
    form = LexborHTMLParser(answer.text).css_first(f"form[action$='{case.form.format(**ids)}']")
    fields = {}
    for each in form.css("[name]:is(input, textarea, select):not([type=checkbox]:not([checked]))"):
        holder = each.css_first("[selected]") or each
        value = each.text() if each.tag == "textarea" else holder.attributes.get("value", "on")
        fields[each.attributes["name"]] = value or ""
    return form.attributes["action"], fields


def told_by(answer):
    html = LexborHTMLParser(answer.text)
    pairs = zip(html.css(".stale dt"), html.css(".stale dd"), strict=True)
    return [" ".join(f"{name.text()} {values.text()}".split()) for name, values in pairs]


@every_record
def test_a_stale_form_is_refused_and_comes_back_with_both_edits(site, ids, case):
    action, fields = form_in(site.get(case.page.format(**ids)), case, ids)
    change(site, case, ids, case.theirs).raise_for_status()
    theirs = version(site, case, ids)

    refused = site.post(action, data=fields | case.typed)
    assert (refused.status_code, told_by(refused)) == (409, case.told)
    assert version(site, case, ids) == theirs

    action, fields = form_in(refused, case, ids)
    twice = [site.post(action, data=fields, follow_redirects=False) for _ in range(2)]
    assert [each.status_code for each in twice] == [303, 303]
    _, saved = form_in(site.get(case.page.format(**ids)), case, ids)
    assert {name: saved[name] for name in case.both} == case.both


@every_record
def test_a_program_may_send_the_version_that_it_read(site, ids, case):
    first = version(site, case, ids)
    assert change(site, case, ids, case.theirs, version=first).status_code == 200
    second = version(site, case, ids)
    refused = change(site, case, ids, case.mine, version=first)
    assert (refused.status_code, refused.json()["code"]) == (409, "stale")
    assert version(site, case, ids) == second
    assert site.get("/api/audit?size=1").json()["entries"][0]["outcome"] == "done"
    assert change(site, case, ids, case.mine, version=second).status_code == 200


@pytest.mark.parametrize(
    ("case", "faulty"),
    [
        (CASES["plan"], {"q": "(云溪"}),
        (CASES["rules"], {"surge": "1"}),
        (CASES["synonyms"], {"words": "涨价"}),
    ],
)
def test_a_form_that_came_back_for_a_fault_is_still_stale(site, ids, case, faulty):
    action, fields = form_in(site.get(case.page.format(**ids)), case, ids)
    change(site, case, ids, case.theirs)
    _, again = form_in(site.post(action, data=fields | faulty), case, ids)
    mended = fields | case.typed | {"as_read": again["as_read"]}
    assert site.post(action, data=mended).status_code == 409


@pytest.mark.parametrize("case", [CASES["plan"]])
def test_a_look_or_a_change_of_the_rules_leaves_the_plans_form_fresh(site, ids, case):
    action, fields = form_in(site.get(case.page.format(**ids)), case, ids)
    first = version(site, case, ids)
    site.post("/api/articles", json=[{"title": "停水"}]).raise_for_status()
    site.post(f"/api/monitors/{ids['monitor']}/seen").raise_for_status()
    assert version(site, case, ids) == first
    change(site, CASES["rules"], ids, {"surge": 5})
    assert site.post(action, data=fields | case.typed).status_code == 200
    assert site.post(action, data=fields | {"as_read": "[1"}).status_code == 400


@pytest.mark.parametrize("case", [CASES["schedule"]])
def test_a_schedule_that_was_turned_off_or_on_elsewhere(site, ids, case):
    action, fields = form_in(site.get(case.page.format(**ids)), case, ids)
    site.delete(f"/api{action}").raise_for_status()
    refused = site.post(action, data=fields)
    assert "生成时间 08:00 → 未设置" in " ".join(told_by(refused))
    _, fields = form_in(refused, case, ids)
    change(site, case, ids, {"at": "07:00"})
    assert "生成时间 未设置 → 07:00" in " ".join(told_by(site.post(action, data=fields)))


@pytest.mark.parametrize(
    ("read", "now", "wanted", "merged"),
    [
        ("a", "b", "a", "b"),
        ("a", "b", "c", "c"),
        ([*"abc"], [*"bcde"], [*"abef"], [*"befd"]),
    ],
)
def test_merging(read, now, wanted, merged):
    assert Stale({"x": read}, {"x": now}, {"x": wanted}).merged == {"x": merged}

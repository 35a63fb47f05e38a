"""What a special report says, and what becomes of an analyst's edits."""

import io
import re
from datetime import timedelta

import docx
import pytest
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from accounts.callers import LOCAL
from accounts.tokens import Access
from accounts.user_tokens import add_token
from accounts.users import add_user
from corpus.article import Article
from corpus.errors import Forbidden, NotFound
from indexer.writing.writer import write_articles
from monitoring.documents.blocks import run
from monitoring.reports.contents import MAX_ITEMS, ReportItem
from monitoring.reports.drafts import assist_draft, find_draft
from monitoring.reports.files import text_lines
from search.subjects.judging import judge_waiting
from tests.affairs import START, affair

SOURCES = ("新华网", "澎湃新闻", "云溪快讯")
POSTS = [
    "孩子喝了青禾的奶粉一直拉肚子，杭州的超市还在卖，太让人寒心了。",
    "青禾的退款热线打了一上午都没人接，家长们只好去门店排队。",
]
HEADINGS = [
    "事件概述",
    "事件脉络",
    "传播情况",
    "各方回应",
    "媒体与网民观点",
    "风险研判",
    "处置建议",
]
HOSTILE = "<script>alert(1)</script>&{0}"
ASKED = {"q": "青禾"}


def articles():
    news = [e.model_copy(update={"source": SOURCES[n % 3]}) for n, e in enumerate(affair())]
    posts = [
        Article(id=f"post/{n}", content=text, source="微博", published_at=START + timedelta(2))
        for n, text in enumerate(POSTS)
    ]
    comment = Article(
        id="comment",
        title="评论：抽检为何总是慢半拍",
        content="抽检的频次太低，实验室的人手也不够，青禾只是撞上了。"
        "监管部门必须把抽检的结果按月公开，让家长在下单之前就能查到每一个批次。",
        published_at=START + timedelta(5),
    )
    return [
        *news,
        *posts,
        comment,
        Article(id="undated", title="北岭停水", content="北岭今晚停水。"),
    ]


@pytest.fixture(scope="module")
def store(new_store):
    write_articles(store := new_store(), articles())
    return store


@pytest.fixture
def draft(client):
    return client.post("/api/reports", json=ASKED).json()


def page_of(client, path="/api/search/report", **asked):
    answer = client.get(path, params={"format": "html"} | asked)
    assert answer.status_code == 200
    return LexborHTMLParser(answer.text)


def headings(page):
    return [each.text().partition("、")[2] for each in page.css("h2")]


def texts(draft, section):
    return [each["text"] for each in draft["report"]["sections"][section] if not each["dropped"]]


def test_it_has_every_section_and_tells_the_affair(client):
    page = page_of(client, **ASKED)
    assert headings(page) == HEADINGS
    text = page.body.text()
    assert "事件最早见于3月3日的报道：3月2日" in text
    assert "公司将承担全部医疗费用" in text
    assert "文中写道：监管部门必须把抽检的结果按月公开" in text
    assert {"媒体级别", "传播平台", "涉及地区", "媒体关注", "评论与分析", "网民与自媒体"} <= {
        each.text() for each in page.css("h3")
    }
    assert not re.search("题图|作者：|%", text)


def test_no_sentence_is_quoted_three_times(client):
    text = page_of(client, **ASKED).body.text()
    milestones = client.get("/api/search/review", params=ASKED).json()["milestones"]
    assert max(text.count(each["sentence"].rstrip("。")) for each in milestones) == 2


def test_every_quotation_stands_in_the_article_that_it_links_to(client):
    stored = {each.id: each.title + each.content for each in articles()}
    sections = client.get("/api/search/report", params=ASKED).json()["sections"]
    quoted = [*sections["course"], *sections["responses"]]
    assert len(quoted) > 4
    for item in quoted:
        assert item["text"].rstrip("。") in stored[URL(item["evidence"][0]["link"]).params["id"]]


@pytest.mark.parametrize("within", ["query", "monitor", "part of a day", "tiers"])
def test_every_figure_equals_the_search_that_it_links_to(client, within):
    monitor = client.post("/api/monitors", json={"name": "青禾", "q": "青禾"}).json()["id"]
    asked = {
        "query": ASKED,
        "monitor": {"monitor": monitor, "q": "奶粉"},
        "part of a day": ASKED | {"since": "2025-03-03T09:30", "until": "2025-06-01T10:30"},
        "tiers": ASKED | {"tier": ["central", "social"]},
    }[within]
    page, figures = page_of(client, "/search/report/html", **asked), {}
    for link in page.css("a"):
        if (url := URL(link.attributes["href"])).path == "/search":
            number, unit = re.search(r"(\d+)\s(篇|条)$", link.text()).groups()
            figures.setdefault(url.query.decode(), set()).add((unit, int(number)))
    assert len(figures) > 8
    for query, stated in figures.items():
        total = client.get(f"/parts/total?{query}").text
        found = map(int, re.search(r"(\d+) 篇，去重后 (\d+) 条", total).groups())
        assert stated <= set(zip("篇条", found, strict=True)), query


@pytest.mark.parametrize("language", ["zh", "en"])
def test_word_says_what_the_page_says(client, language):
    page = page_of(client, **ASKED, language=language)
    answer = client.get(
        "/api/search/report", params=ASKED | {"format": "docx", "language": language}
    )
    page.css_first("figure").decompose()
    written = "".join(docx.Document(io.BytesIO(answer.content)).element.xpath("//w:t/text()"))
    layout_and_clock = re.compile(r"\s|\d\d:\d\d")  # The two were made a moment apart.
    assert layout_and_clock.sub("", written) == layout_and_clock.sub("", page.body.text())


@pytest.mark.parametrize(("q", "told"), [("南极", "没有匹配的文章"), ("北岭", "只有 1 条")])
def test_a_search_without_an_affair_gets_a_short_report(client, q, told):
    page = page_of(client, q=q)
    assert told in page.css_first(".body").text()
    assert "事件脉络" not in headings(page)
    assert client.get("/search", params={"q": q, "by": "review"}).status_code == 200


def test_any_item_is_edited_dropped_moved_or_added_and_the_draft_is_kept(client, draft):
    path = f"/api/reports/{draft['id']}"
    first, second, third, *rest = draft["report"]["sections"]["course"]
    course = [
        {"key": third["key"]},
        {"label": "3月4日", "text": HOSTILE},
        first | {"text": "改过。"},
    ]
    edits = {
        "title": "青禾奶粉事件",
        "sections": {
            "course": [*course, {"key": second["key"], "dropped": True}],
            "advice": [{"text": "尽快回应。\n公布检测结果。"}],
            "risks": [each | {"dropped": True} for each in draft["report"]["sections"]["risks"]],
        },
    }
    client.patch(path, json=edits).raise_for_status()
    kept = client.get(path).json()
    assert texts(kept, "course") == [third["text"], HOSTILE, "改过。", *(e["text"] for e in rest)]
    assert client.get("/api/reports").json()["reports"][0]["title"] == "青禾奶粉事件"
    page = page_of(client, path)
    assert headings(page) == [each for each in HEADINGS if each != "风险研判"]
    paragraphs = {each.text(): each for each in page.css(".body")}
    assert {HOSTILE, "尽快回应。", "公布检测结果。"} <= paragraphs.keys()
    assert "（待填写）" not in paragraphs
    source = first["evidence"][0]
    assert (
        paragraphs[f"改过。（{source['text']}）"].css_first("a").attributes["href"]
        == source["link"]
    )

    assert client.patch(path, json=kept["report"]).json() == kept
    assert client.delete(path).status_code == 204
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("已有 12 篇，负面 3 篇。", ["12 篇", "3 篇"]),
        ("已有 112 篇，负面 3 篇。", ["3 篇"]),
        ("3 篇与 3 篇", []),
    ],
)
def test_a_figure_keeps_its_link_only_while_an_edit_leaves_it_as_it_was(text, linked):
    quoted = [run("12 篇", "http://a/1"), run("，负面 "), run("3 篇", "http://a/2")]
    (line,) = ReportItem(key="a", text=text, quoted=quoted).lines()
    assert "".join(each.text for each in line) == text
    assert [each.text for each in line if each.link] == linked


def test_faulty_edits_are_refused_and_change_nothing(client, draft):
    path, key = f"/api/reports/{draft['id']}", draft["report"]["sections"]["course"][0]["key"]
    for sections in ({"course": [{"key": key}] * 2}, {"advice": [{"text": "甲"}] * MAX_ITEMS}):
        assert client.patch(path, json={"sections": sections}).status_code == 400
    assert client.get(path).json() == draft


def form_in(answer):
    fields = {}
    for each in LexborHTMLParser(answer.text).css("#draft :is(input, textarea)"):
        if each.attributes.get("type") != "checkbox" or "checked" in each.attributes:
            value = each.text() if each.tag == "textarea" else each.attributes["value"]
            fields.setdefault(each.attributes["name"], []).append(value or "")
    return fields


def test_a_stale_form_comes_back_with_both_edits(client, draft):
    path, course = f"/reports/{draft['id']}", draft["report"]["sections"]["course"]
    form = form_in(client.get(path))
    theirs = {
        "course": [{"key": course[1]["key"], "text": "对方改的。"}],
        "risks": [{"text": "对方加的。"}],
    }
    client.patch(f"/api{path}", json={"sections": theirs}).raise_for_status()
    stale = client.patch(f"/api{path}", json={"title": "甲"}, params={"version": draft["version"]})
    assert stale.status_code == 409

    form["text"][-1] = "我写的。\r\n第二段。"
    for name, value in (
        ("place", "course:mine"),
        ("label", ""),
        ("text", "我加的。"),
        ("keep", "mine"),
    ):
        form[name].append(value)
    refused = client.post(path, data=form)
    assert refused.status_code == 409
    told = LexborHTMLParser(refused.text).css(".stale ins")
    assert [each.text().split()[-1] for each in told] == ["对方改的。", "对方加的。"]

    twice = [client.post(path, data=form_in(refused), follow_redirects=False) for _ in range(2)]
    assert [each.status_code for each in twice] == [303, 303]
    kept = client.get(f"/api{path}").json()
    assert texts(kept, "course")[:2] == ["对方改的。", course[0]["text"]]
    assert texts(kept, "course")[-1] == "我加的。"
    assert (texts(kept, "risks")[0], texts(kept, "advice")) == (
        "对方加的。",
        ["我写的。\n第二段。"],
    )


MARK = "【AI 助手起草，未经采纳】"


def assist(store, draft, text, key=""):
    """The key of the last item of advice, and the draft's version."""
    kept = assist_draft(store, draft["id"], "advice", ReportItem(key=key, text=text), LOCAL)
    return kept.report.sections["advice"][-1].key, kept.version


def marked_in_each_format(client, store, draft):
    path = f"/api/reports/{draft['id']}"
    word = docx.Document(io.BytesIO(client.get(path, params={"format": "docx"}).content))
    printed = (
        [each.text for each in word.paragraphs],
        [each.text().strip() for each in page_of(client, path).css("p")],
        text_lines(find_draft(store, draft["id"]).report),
    )
    return [[line.removeprefix(MARK) for line in lines if MARK in line] for lines in printed]


@pytest.mark.slow
def test_an_assistants_text_is_marked_until_a_person_accepts_what_they_read(client, store, draft):
    path = f"/api/reports/{draft['id']}"
    key, first = assist(store, draft, "先道歉。")
    assist(store, draft, "先道歉。\n再退款。", key)
    assert marked_in_each_format(client, store, draft) == [["先道歉。", "再退款。"]] * 3
    assert client.get("/api/reports").json()["reports"][0]["unaccepted"] == 1

    edit = {"key": key, "text": "当天道歉。", "by_assistant": False}
    edited = client.patch(path, json={"sections": {"advice": [edit]}}).json()
    assert marked_in_each_format(client, store, draft) == [["当天道歉。"]] * 3

    def accept(keys, **read):
        return client.post(f"{path}/accept", json={"keys": keys}, params=read).status_code

    assert (accept([key]), accept([key], version=first)) == (422, 409)
    assert accept([key, "nothing"], version=edited["version"]) == 404
    assert [accept([key], version=edited["version"]) for _ in range(2)] == [200, 200]
    assert marked_in_each_format(client, store, draft) == [[]] * 3
    assert "当天道歉。" in page_of(client, path).text()


@pytest.mark.slow
def test_an_assistant_replaces_nothing_that_a_person_wrote_or_touched(client, store, draft):
    path, own = f"/api/reports/{draft['id']}", draft["report"]["sections"]["advice"][0]["key"]
    edited, dropped, accepted, untouched = (assist(store, draft, text)[0] for text in "甲乙丙丁")
    form = form_in(client.get(f"/reports/{draft['id']}"))
    form["text"][form["place"].index(f"advice:{edited}")] = "甲，改过。"
    form["keep"].remove(dropped)
    client.post(f"/reports/{draft['id']}/accept/{accepted}", data=form).raise_for_status()

    for key in (own, edited, dropped, accepted):
        with pytest.raises(Forbidden):
            assist(store, draft, "戊", key)
    with pytest.raises(NotFound):
        assist(store, draft, "戊", draft["report"]["sections"]["course"][0]["key"])
    assist(store, draft, "丁，重写。", untouched)
    assist(store, draft, "丁，重写。")
    advice = client.get(path).json()["report"]["sections"]["advice"]
    assert [(each["text"], each["by_assistant"]) for each in advice] == [
        ("", False),
        ("甲，改过。", True),
        ("乙", True),
        ("丙", False),
        ("丁，重写。", True),
    ]


@pytest.mark.slow
def test_the_page_accepts_no_text_that_it_did_not_show(client, store, draft):
    path, (key, _) = f"/reports/{draft['id']}", assist(store, draft, "先道歉。")
    form = form_in(client.get(path))
    assist(store, draft, "不必道歉。", key)
    refused = client.post(f"{path}/accept/{key}", data=form)
    assert refused.status_code == 409
    assert LexborHTMLParser(refused.text).css_first(".stale ins").text() == f"{MARK}不必道歉。"
    assert form_in(refused)["text"][-1] == "不必道歉。"
    assert find_draft(store, draft["id"]).report.unaccepted()

    twice = [client.post(f"{path}/accept/{key}", data=form_in(refused)) for _ in range(2)]
    assert [each.status_code for each in twice] == [200, 200]
    assert not find_draft(store, draft["id"]).report.unaccepted()


def test_a_viewer_reads_drafts_and_an_analysts_changes_are_audited(new_store, client_of):
    store = new_store()
    client, as_ = client_of(store, access=Access()), {}
    for name, role in (("岚", "administrator"), ("汀", "viewer")):
        add_user(store, name, role, "tide and moon")
        as_[name] = {"authorization": f"Bearer {add_token(store, name, 'script')[1]}"}
    made = client.post("/api/reports", json={"title": "停水"}, headers=as_["岚"]).json()
    path = f"/reports/{made['id']}"
    assert "<h1>停水</h1>" in client.get(path, headers=as_["汀"]).text
    assert client.delete(f"/api{path}", headers=as_["汀"]).status_code == 403
    client.delete(f"/api{path}", headers=as_["岚"])
    entry = client.get("/api/audit", headers=as_["岚"]).json()["entries"][0]
    assert (entry["by"], entry["action"], entry["details"]["name"]) == (
        "岚",
        "report_delete",
        "停水",
    )


def test_a_topic_has_a_review_and_a_report_of_its_own(client):
    topic = client.get("/api/search/topics", params=ASKED).json()["topics"][0]
    asked = ASKED | {"topic": topic["id"]}
    assert client.get("/search", params=asked | {"by": "review"}).status_code == 200
    assert f"共监测到相关信息 {topic['articles']}\xa0篇" in page_of(client, **asked).body.text()


def test_a_subjects_report_is_named_after_it(client, store):
    subject = client.post("/api/subjects", json={"name": "青禾乳业"}).json()["id"]
    judge_waiting(store)
    assert client.get("/search", params={"subject": subject, "by": "review"}).status_code == 200
    page = page_of(client, subject=subject)
    assert page.css_first("h1").text() == "关于“青禾乳业”的舆情专报"
    assert "事件脉络" in headings(page)


def test_the_command_writes_prints_and_keeps_it(tingchao, tmp_path):
    assert tingchao("review", "青禾", "-o", str(tmp_path / "a.docx")).exit_code == 0
    assert "二、事件脉络" in [each.text for each in docx.Document(tmp_path / "a.docx").paragraphs]
    printed = tingchao("review", "青禾", "--keep", "--title", "奶粉").stdout
    report_id, _, title = tingchao("report", "list").stdout.splitlines()[0].split("\t")
    assert (title, tingchao("report", "get", report_id).stdout) == ("奶粉", printed)

"""Working through a monitor's stories, in Chromium."""

import pytest
from playwright.sync_api import expect

from accounts.callers import LOCAL, Caller
from indexer.writing.writer import write_articles
from monitoring.monitors import create_monitor
from monitoring.notes import NoteText, delete_note, edit_note
from monitoring.plans import Plan
from monitoring.triage import Flagging, flag_stories
from search.service import Service
from tests.searching import story

pytestmark = pytest.mark.browser


@pytest.fixture
def monitor(store):
    titles = ["城东停水", "大桥封闭检修", "新港开航", "夜市招商"]
    write_articles(store, [story(n, minutes=-n, title=title)[0] for n, title in enumerate(titles)])
    return create_monitor(Service(store), Plan(name="云溪", q="云溪"))


@pytest.mark.parametrize("width", [1280, 390])
def test_flag_by_mouse_and_keyboard_and_undo(visit, monitor, width):
    page = visit(f"/monitors/{monitor.id}", width=width)
    hits, strips = page.locator(".hit"), page.locator(".triage")

    hits.nth(0).get_by_role("button", name="重要").dblclick()
    expect(strips.nth(0)).to_have_attribute("data-flag", "important")
    for key in "jxjxe":
        page.keyboard.press(key)
    expect(page.locator("[data-flag=irrelevant]")).to_have_count(2)
    hits.nth(0).get_by_role("button", name="备注/指派").click()
    page.keyboard.type("<b>已联系水务</b>")
    page.get_by_label("指派给").fill("小穆")
    page.keyboard.press("Enter")
    expect(strips.nth(0).locator(".note")).to_have_text("本机 <b>已联系水务</b>")

    hits.nth(3).get_by_role("button", name="备注/指派").click()
    page.keyboard.type("已答复")
    page.locator("#triage").get_by_role("button", name="已处理").click()
    expect(page.locator("[data-flag=handled] .note")).to_have_text("本机 已答复")

    page.reload()
    expect(page.locator(".total")).to_contain_text("2 篇")
    expect(strips.nth(0)).to_contain_text("小穆 负责")
    page.get_by_role("link", name="无关").click()
    hits.nth(0).get_by_role("button", name="无关").click()
    expect(strips.nth(0)).to_have_attribute("data-flag", "none")
    page.get_by_role("link", name="不限", exact=True).click()
    expect(hits).to_have_count(3)


def test_flags_set_in_haste_on_a_later_page_are_there_after_back(visit, monitor):
    page, held = visit(f"/search?monitor={monitor.id}&size=2"), []
    page.get_by_role("link", name="下一页").click()
    expect(page.locator("#page-number")).to_have_text("第 2 页，共 2 页")
    strips, bar = page.locator(".triage"), page.locator("#triage")
    page.route("**/flags", lambda route: held.append(route), times=1)
    strips.first.get_by_role("button", name="备注/指派").click()
    page.keyboard.type("已转办")
    for button in ("保存", "保存", "重要", "已处理"):
        bar.get_by_role("button", name=button).click()
    held[0].continue_()
    expect(strips.first).to_have_attribute("data-flag", "handled")
    strips.last.get_by_role("button", name="无关").click()
    expect(page.locator(".total")).to_contain_text("3 篇")

    page.locator(".hit [data-step]").first.click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(strips).to_have_attribute("data-flag", "handled")
    expect(strips.locator(".note")).to_have_text(["本机 已转办"])


def test_what_was_typed_for_one_story_is_never_saved_on_the_next(visit, monitor):
    page = visit(f"/monitors/{monitor.id}")
    strips, bar = page.locator(".triage"), page.locator("#triage")
    ways_to_leave = [
        bar.get_by_role("button", name="取消", exact=True).click,
        lambda: page.keyboard.press("Escape"),
        strips.nth(0).get_by_role("checkbox").uncheck,
    ]
    for n, leave in enumerate(ways_to_leave, 1):
        strips.nth(0).get_by_role("button", name="备注/指派").click()
        page.keyboard.type("写错了")
        page.get_by_label("指派给").fill("小穆")
        leave()
        strips.nth(n).get_by_role("checkbox").check()
        bar.get_by_role("button", name="重要").click()
        expect(strips.nth(n)).to_have_attribute("data-flag", "important")
    expect(page.locator(".triage :is(.note, .tag)")).to_have_count(0)

    strips.nth(0).get_by_role("button", name="备注/指派").click()
    page.keyboard.type("两条都要")
    strips.nth(1).get_by_role("checkbox").check()
    expect(bar.get_by_label("备注")).to_have_value("两条都要")
    strips.nth(2).get_by_role("button", name="备注/指派").click()
    expect(bar.get_by_label("备注")).to_have_value("")


@pytest.mark.parametrize("width", [1280, 390])
def test_edit_and_delete_a_note_of_ones_own(visit, store, monitor, width):
    service, written = Service(store), {"待核实": LOCAL, "已转办": Caller("穆", "analyst")}
    for note, by in (written | {"另一条": LOCAL}).items():
        triage = flag_stories(service, monitor.id, by, Flagging(ids=["0-0"], note=note))["0-0"]
    page = visit(f"/monitors/{monitor.id}", width=width)
    strip = page.locator(".triage").first
    mine, theirs, last = (strip.locator(".noted").nth(n) for n in range(3))
    expect(theirs.get_by_role("button")).to_have_count(0)

    mine.get_by_role("button", name="修改").click()
    page.keyboard.type("，作废")
    page.keyboard.press("Escape")
    mine.get_by_role("button", name="修改").click()
    page.keyboard.type("</textarea>属实")
    strip.get_by_role("button", name="重要").click()
    expect(strip).to_have_attribute("data-flag", "important")
    mine.get_by_role("button", name="保存").dblclick()
    expect(mine.locator(".note")).to_have_text("本机 待核实</textarea>属实")
    expect(mine).to_contain_text("已修改")

    mine.get_by_role("button", name="修改").click()
    edit_note(service, monitor.id, triage.notes[0].id, LOCAL, NoteText(note="不属实"))
    mine.get_by_role("button", name="保存").click()
    expect(mine.locator("ins")).to_have_text("不属实")
    expect(mine.get_by_label("备注")).to_have_value("不属实")
    mine.get_by_label("备注").fill("部分属实")
    mine.get_by_role("button", name="保存").click()
    expect(mine.locator(".note")).to_have_text("本机 部分属实")

    last.get_by_role("button", name="修改").click()
    delete_note(service, monitor.id, triage.notes[-1].id, LOCAL)
    page.keyboard.type("，补充")
    last.get_by_role("button", name="保存").click()
    expect(last.get_by_role("alert").first).to_contain_text("这条备注不存在")
    expect(last.get_by_label("备注")).to_have_value("另一条，补充")

    page.reload()
    mine.get_by_role("button", name="修改").click()
    page.evaluate("() => { const answers = [false, true]; confirm = () => answers.shift(); }")
    mine.get_by_role("button", name="删除").click()
    assert strip.get_attribute("aria-busy") is None
    expect(strip.locator(".note")).to_have_count(2)
    mine.get_by_role("button", name="删除").click()
    expect(strip.locator(".note")).to_have_text(["穆 已转办"])
    expect(strip).to_contain_text("写了备注（已删除）")

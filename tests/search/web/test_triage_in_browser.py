"""Working through a monitor's stories, in Chromium."""

import pytest
from playwright.sync_api import expect

from indexer.writer import write_articles
from search.monitors.plans import Plan
from search.monitors.saved import create_monitor
from search.service import Service
from tests.searching import story

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [1280, 390])
def test_flag_by_mouse_and_keyboard_and_undo(visit, store, width):
    titles = ["城东停水", "大桥封闭检修", "新港开航", "夜市招商"]
    write_articles(store, [story(n, minutes=-n, title=title)[0] for n, title in enumerate(titles)])
    monitor = create_monitor(Service(store), Plan(name="云溪", q="云溪"))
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

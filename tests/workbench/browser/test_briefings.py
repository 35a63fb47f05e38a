"""Editing, exporting and scheduling a briefing, in Chromium."""

from datetime import datetime, timedelta

import docx
import pytest
from playwright.sync_api import expect

from indexer.writing.writer import write_articles
from monitoring.briefings.rounds import run_schedules
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from search.service import Service
from tests.happenings import happenings
from tests.searching import story

pytestmark = pytest.mark.browser


def test_edit_export_and_schedule(visit, store):
    service = Service(store)
    write_articles(store, happenings())
    monitor = create_monitor(service, Plan(name="云溪", q="云溪"))
    page = visit(f"/search?monitor={monitor.id}&since=2025-03-01&until=2025-03-01", width=390)
    page.get_by_role("link", name="简报").click()
    topics = page.locator("[data-list=topics] > li")
    _, metro, third, fourth = topics.locator("label").all_inner_texts()
    topics.nth(0).get_by_role("checkbox").uncheck()
    topics.nth(3).get_by_role("button", name="上移").click()
    page.keyboard.press("Enter")
    page.get_by_label("摘要").fill("火已扑灭。\n<b>继续关注</b>")
    page.get_by_role("link", name="English").click()
    expect(page.get_by_label("Summary")).to_have_value("火已扑灭。\n<b>继续关注</b>")
    page.get_by_role("link", name="中文").click()
    page.reload()
    write_articles(store, story("since the page was shown"))

    with page.expect_download() as download:
        page.get_by_role("button", name="下载 Word").dblclick()
    written = [each.text for each in docx.Document(download.value.path()).paragraphs]
    assert written[3:6] == ["一、摘要", "火已扑灭。", "<b>继续关注</b>"]
    assert {f"1. {fourth}", f"2. {metro}", f"3. {third}"} <= set(written)
    with page.expect_popup() as popup:
        page.get_by_role("button", name="预览/打印").click()
    expect(popup.value.locator("td").nth(1)).to_have_text("10 篇")
    expect(popup.value.locator(".masthead")).to_have_css("color", "rgb(179, 38, 30)")

    page.get_by_role("link", name="定时与往期").click()
    daily = page.locator("[data-every=daily]")
    daily.get_by_role("button", name="开启").click()
    expect(daily).to_contain_text("下一期")
    run_schedules(service, datetime.now(service.zone) + timedelta(days=1))
    daily.get_by_role("button", name="关闭").click()
    expect(daily).to_contain_text("未开启")
    page.get_by_role("link", name="编辑后导出").click()
    expect(page.locator("#draft")).to_contain_text("本期未监测到相关信息")


def test_the_summary_outlasts_a_change_of_period_and_a_look_at_the_schedules(visit, store):
    write_articles(store, happenings())
    monitor, other = (create_monitor(Service(store), Plan(name=q, q=q)) for q in ("云溪", "临浦"))
    page = visit(f"/monitors/{monitor.id}/briefing?since=2025-03-01&until=2025-03-01")
    summary, item = page.get_by_label("摘要"), page.get_by_role("checkbox").first
    summary.fill("火已扑灭。")
    item.uncheck()
    page.get_by_role("link", name="定时与往期").click()
    page.wait_for_url("**/briefings")
    page.locator(".segments a").first.click()
    expect(summary).to_have_value("火已扑灭。")
    expect(item).not_to_be_checked()

    page.locator("[name=until]").fill("2025-03-02")
    with page.expect_navigation():
        page.locator("form.inline button").click()
    expect(summary).to_have_value("火已扑灭。")
    expect(item).to_be_checked()
    summary.fill("供水已恢复。")
    page.go_back()
    expect(summary).to_have_value("供水已恢复。")
    page.goto(f"/monitors/{other.id}/briefing")
    expect(summary).to_have_value("")

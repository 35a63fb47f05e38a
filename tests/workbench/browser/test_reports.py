"""From a search to its review, and on to an edited special report."""

import docx
import pytest
from playwright.sync_api import expect

from accounts.callers import LOCAL
from indexer.writing.writer import write_articles
from monitoring.reports.contents import ReportItem
from monitoring.reports.drafts import assist_draft, delete_draft, keep_draft
from monitoring.reports.gathering import ReportRequest, make_report
from search.service import Service
from tests.affairs import affair

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def store(new_store):
    write_articles(store := new_store(), affair())
    return store


def test_a_review_leads_to_its_evidence_and_narrows_by_a_name(visit):
    page = visit("/search?q=青禾")
    page.get_by_role("link", name="复盘", exact=True).click()
    recall = page.locator(".milestones > li", has_text="召回")
    recall.locator(".pill").click()
    expect(recall.locator(".told li").nth(1)).to_be_visible()
    sentence = recall.locator(".quoted").inner_text()
    recall.locator(".quoted").click()
    expect(page.locator("main")).to_contain_text(sentence)
    page.go_back()
    page.locator(".entities .clipped", has_text="云溪").first.click()
    expect(page.locator(".search-box input[name=q]")).not_to_have_value("青禾")
    expect(page.locator(".review")).to_be_visible()


def test_an_assistants_item_is_edited_and_accepted(visit, store):
    draft = keep_draft(store, make_report(Service(store), ReportRequest(q="青禾")), LOCAL)
    for section in ("risks", "advice"):
        assist_draft(store, draft.id, section, ReportItem(key="", text="尚待核实。"), LOCAL)
    page = visit(f"/reports/{draft.id}", width=390)
    expect(page.locator(".notice")).to_contain_text("2 项由 AI 助手起草")
    page.locator("#advice textarea").last.fill("已经核实。")
    page.locator("#advice").get_by_role("button", name="采纳").dblclick()
    expect(page.locator("#advice .assisted")).to_have_count(0)
    expect(page.locator("#advice textarea").last).to_have_value("已经核实。")
    expect(page.locator("#risks .assisted")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    delete_draft(store, draft.id)


def test_a_draft_is_edited_saved_and_downloaded(visit):
    page = visit("/search?q=青禾&by=review", width=390)
    page.get_by_role("button", name="撰写专报").dblclick()
    course = page.locator("#course li")
    course.first.wait_for()
    first, second, third = (course.nth(n).locator("textarea").input_value() for n in range(3))
    course.nth(1).locator("[data-move=up]").click()
    course.nth(2).locator("[name=keep]").uncheck()
    page.locator("#advice [data-add]").click()
    page.keyboard.type("尽快公布检测结果。")
    expect(page.locator("#unsaved")).to_be_visible()
    for words in ("风险可控。", "风险上升。"):  # The second save must not be stale.
        page.locator("#risks textarea").fill(words)
        with page.expect_download() as download:
            page.get_by_role("button", name="下载 Word").click()
    text = "\n".join(each.text for each in docx.Document(download.value.path()).paragraphs)
    told = text.partition("二、事件脉络")[2].partition("三、")[0]
    assert told.index(second) < told.index(first)
    assert third not in told
    assert "风险上升。\n七、处置建议\n尽快公布检测结果。" in text
    page.reload()
    expect(page.locator("#advice textarea").last).to_have_value("尽快公布检测结果。")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto("/reports")
    expect(page.locator(".kept > li")).to_have_count(1)

"""From the day's topics to one corrected story, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from indexer.writing.writer import write_articles
from tests.happenings import happenings

pytestmark = pytest.mark.browser


def test_open_a_topic_narrow_it_correct_a_tone_and_export_the_timeline(visit, store, tmp_path):
    write_articles(store, happenings(datetime.now(UTC) - timedelta(hours=10)))
    page = visit("/", width=390)
    page.locator(".today").get_by_role("link", name="起火").click()
    expect(page.locator(".total")).to_have_text("5 篇，去重后 3 条")
    page.locator("#overview .tones").get_by_role("link", name="中性").click()
    expect(page.locator(".hit")).to_have_count(1)

    page.locator(".tone-menu summary").click()
    page.locator(".tone-panel").get_by_role("button", name="负面").click()
    expect(page.locator("summary .tone-mark")).to_have_text("负面")
    page.locator(".chip", has_text="中性").click()
    expect(page.locator(".opened-topic")).to_contain_text("负面 5")

    page.get_by_role("link", name="时间线").click()
    expect(page.locator(".in-time > li")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_text("导出", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel 工作簿").click()
    download.value.save_as(file := tmp_path / "topics.xlsx")
    header, *rows = CalamineWorkbook.from_path(file).get_sheet_by_index(0).to_python()
    assert [row[header.index("文章数")] for row in rows] == [1, 1, 5, 3]

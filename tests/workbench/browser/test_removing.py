"""Undoing an import, blocking a source and deleting its articles, in Chromium."""

import pytest
from playwright.sync_api import expect

from indexer.history.recording import Recording
from indexer.writing.writer import write_articles
from tests.searching import story
from tests.stored import articles_in

pytestmark = pytest.mark.browser


def test_an_import_is_undone_and_a_source_is_blocked_and_cleared_out(visit, store):
    write_articles(store, [*story("kept"), *story("spam", 2, source="<b>信息港")])
    write_articles(store, story("wrong", 3), Recording(store, "upload", "<i>误传.csv", "岚"))
    page = visit("/imports", width=375)
    page.get_by_role("link", name="<i>误传.csv").click()
    page.get_by_role("button", name="撤销这次导入").click()
    expect(page.get_by_role("status")).to_have_text("已撤销：删除 3 篇，恢复 0 篇。")

    page.goto("/blocklist")
    page.get_by_label("名称").fill("<B>信息港")
    page.get_by_role("button", name="屏蔽").click()
    page.get_by_role("link", name="删除已入库的文章").click()
    page.get_by_role("button", name="删除这 2 篇").click()
    expect(page.get_by_role("status")).to_have_text("已删除 2 篇文章。")
    assert list(articles_in(store)) == ["kept-0"]

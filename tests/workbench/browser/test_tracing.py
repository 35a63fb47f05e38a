"""From a pasted text to two texts side by side, at desktop and phone width."""

import pytest
from playwright.sync_api import expect

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.tracing import sentences

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [1280, 390])
def test_a_chosen_passage_comes_into_view_in_both_texts(visit, store, width):
    first, last = sentences("first", 2), sentences("last", 2)
    write_articles(store, [Article(title="水管", content=last + sentences("own", 90) + first)])
    page = visit("/trace", width=width)
    page.locator("textarea").fill(f"{first}\n{sentences('pasted', 90)}\n{last}")
    page.get_by_role("button", name="开始溯源").click()
    page.locator("textarea").fill("改了一半")
    page.locator("summary", has_text="导出").click()
    with page.expect_download() as download:
        page.locator("[form=exported-csv]").click()
    assert first[:-1] in download.value.path().read_text()
    page.get_by_role("button", name="并排对照").click()

    expect(page.locator("output")).to_have_text("1 / 2")
    page.get_by_role("button", name="下一处").click()
    chosen = page.locator("mark[aria-current]")
    expect(chosen).to_have_text([last[:-1]] * 2)
    for mark in chosen.all():
        expect(mark).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="返回溯源结果").click()
    expect(page.locator(".hit")).to_have_count(1)

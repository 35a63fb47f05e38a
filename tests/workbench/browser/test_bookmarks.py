"""Bookmarking in Chromium, at desktop and phone width."""

import pytest
from playwright.sync_api import expect

from recommend.events import record_events
from tests.recommending import document, event, put

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [1280, 390])
def test_a_bookmark_keeps_the_highlights_and_joins_a_paged_list(visit, store, width):
    put(store, [document(f"a{n}", f"城东停水 {n}") for n in range(21)])
    page = visit("/article?id=a20&q=停水", width=width)
    page.get_by_role("button", name="收藏").click()
    expect(page.get_by_role("button", name="取消收藏")).to_be_visible()
    expect(page.locator("h1 mark")).to_have_text("停水")

    reader = {each["name"]: each["value"] for each in page.context.cookies()}["tingchao_reader"]
    record_events(store, [event(reader, f"a{n}", n, "bookmark") for n in range(20)], wait=True)
    page.goto("/reading")
    page.locator("#bookmarks [rel=next]").click()
    expect(page.locator("#bookmarks li a")).to_have_text(["城东停水 0"])

"""From an empty page to hits, by a suggestion and then by a synonym."""

import pytest
from playwright.sync_api import expect

from indexer.writer import write_articles
from tests.searching import story

pytestmark = pytest.mark.browser


def test_follow_a_suggestion_add_synonyms_and_turn_them_off(visit, store):
    write_articles(store, [*story("a", words="云溪今日停水"), *story("b", words="云溪今日断水")])
    page = visit("/search?q=云溪AND停水")
    page.locator(".suggestions").get_by_role("link", name="云溪 停水").click()
    expect(page.locator(".hit")).to_have_count(1)
    results = page.url

    page.locator(".syntax summary").click()
    page.get_by_role("link", name="管理同义词").click()
    page.get_by_label("新的一组").fill("停水，断水")
    page.get_by_role("button", name="添加").click()
    expect(page.locator(".synonym-sets summary")).to_have_text("停水、断水")

    page.goto(results)
    expect(page.locator(".hit")).to_have_count(2)
    page.get_by_role("link", name="只搜原词").click()
    expect(page.locator(".hit")).to_have_count(1)

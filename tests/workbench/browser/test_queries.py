"""From an empty page to hits, by a suggestion and then by a synonym."""

import pytest
from playwright.sync_api import expect

from indexer.writing.writer import write_articles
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


@pytest.mark.slow
def test_a_filter_has_one_chip_whether_a_question_or_a_click_set_it(visit, store):
    write_articles(store, story("a", words="一辆电动车昨夜起火"))
    page = visit("/search?q=2001年4月浙江电动车有什么负面新闻&source=云溪日报")
    expect(page.locator(".question .chip")).to_have_count(4)
    expect(page.locator(".chips .chip")).to_have_text(["来源 · 云溪日报"])
    expect(page.locator("main")).to_contain_text("去掉其中一项")

    page.goto(page.url.replace("tone=negative", "tone=positive").replace("04-30", "04-09"))
    for changed in ("正面", "2001-04-01 – 2001-04-09"):
        expect(page.locator(".chips .chip", has_text=changed)).to_be_visible()


def test_ask_a_question_drop_a_chip_and_go_to_the_exact_search(visit, store):
    write_articles(store, story("a", words="一辆电动车昨夜起火"))
    page, question = visit("/search", width=390), "电动车最近有没有起火？"
    box, chips = page.get_by_role("searchbox").first, page.locator(".question .chip")
    box.fill(question)
    box.press("Enter")
    expect(chips).to_have_text(["电动车 → 关键词", "最近 → 近 30 天", "起火 → 关键词"])
    chips.nth(1).click()
    expect(page.locator(".hit")).to_have_count(1)
    expect(box).to_have_value(question)

    page.get_by_role("link", name="仍按原文检索").click()
    expect(page.locator(".suggestions")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(chips).to_have_count(3)
    box.fill("电动车起火")  # The last question's period does not stay behind.
    box.press("Enter")
    expect(page.locator(".hit")).to_have_count(1)

    box.fill("电动车，地铁")
    box.press("Enter")
    page.get_by_role("link", name="改为检索 电动车|地铁").dblclick()
    expect(page.locator(".hit")).to_have_count(1)

"""Correcting a tone from a result's badge, in Chromium."""

import pytest
from playwright.sync_api import expect

from indexer.writing.writer import write_articles
from tests.searching import story

pytestmark = pytest.mark.browser


def test_one_click_corrects_every_copy_and_the_back_button_shows_no_old_tone(visit, store):
    write_articles(store, story("blast", 2, title="云溪化工厂爆炸致三人死亡"))
    page = visit("/search?q=云溪&dedup=off&sort=oldest")
    page.set_viewport_size({"width": 375, "height": 520})
    badges = page.locator("summary .tone-mark")
    expect(page.locator("summary .guessed")).to_have_text(["负面", "负面"])
    badges.first.click()
    expect(page.locator(".tone-phrases").first).to_contain_text("死亡")
    expect(page.locator(".tone-menu .popup").first).to_be_in_viewport(ratio=0.99)
    page.locator(".for-story").first.get_by_role("button", name="中性").dblclick()
    expect(badges).to_have_text(["中性", "中性"])

    page.keyboard.press("Escape")
    page.locator(".hit [data-step]").last.click()
    page.get_by_role("button", name="撤销").click()
    expect(page.locator(".tone-verdict .guessed")).to_have_text("负面")
    page.locator(".for-article").get_by_role("button", name="正面").click()
    expect(page.locator(".tone-verdict")).to_contain_text("本篇")
    page.go_back()
    expect(badges).to_have_text(["负面", "正面"])


def test_a_click_during_a_save_is_saved_after_it(visit, store):
    write_articles(store, story("blast", title="云溪化工厂爆炸致三人死亡"))
    page, held = visit("/search?q=云溪"), []
    page.locator("summary .tone-mark").click()
    expect(page.locator(".tone-panel")).to_be_visible()
    page.route("**/parts/tone?*", lambda route: held.append(route), times=1)
    for tone in ("中性", "正面"):
        page.locator(".tone-panel").get_by_role("button", name=tone).click()
    held[0].continue_()
    expect(page.locator("summary .tone-mark")).to_have_text("正面")
    expect(page.locator(".tones .positive .figure").first).to_have_text("1")

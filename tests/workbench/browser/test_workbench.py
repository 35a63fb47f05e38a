"""Menus, filters, paging, exports and the monitor's form, at desktop and phone width."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from accounts.tokens import Access
from indexer.writing.writer import write_articles
from tests.searching import story

pytestmark = pytest.mark.browser
at_both_widths = pytest.mark.parametrize("width", [1280, 390])


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    sources = [f"江湾第{number}报" for number in range(22)] * 2 + ["雲溪晚報", "临浦在线"]
    fields = {"url": "https://news.example/a", "tags": ["民生"]}
    stories = (story(at, 1, "云溪停水", source=name, **fields) for at, name in enumerate(sources))
    write_articles(store, [article for each in stories for article in each])
    return store


def unfold_filters(page):
    """On a phone, they are behind one button."""
    if page.viewport_size["width"] < 640:
        expect(page.locator(".filters")).to_be_hidden()
        page.locator(".filters-button").click()


@pytest.mark.parametrize(("width", "lang"), [(390, "zh"), (390, "en"), (980, "en")])
def test_the_masthead_and_every_menu_fit_the_window(visit, width, lang):
    page = visit(
        f"/search?q=停水&size=1&lang={lang}", width=width, access=Access(api_token="w" * 32)
    )
    page.locator("[name=token]").fill("w" * 32)
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(1)
    assert page.locator(".masthead nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")
    unfold_filters(page)
    for menu in page.locator("details.menu").all():
        menu.locator("> summary").click()
        expect(menu.locator("> .popup")).to_have_attribute("style", re.compile("translate"))
        box = menu.locator("> .popup").bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width
        page.keyboard.press("Escape")


@at_both_widths
def test_rare_names_are_found_chosen_excluded_and_kept_in_a_monitor(visit, width):
    page = visit("/search", width=width)
    unfold_filters(page)
    page.locator(".filters summary", has_text="来源").click()
    expect(page.locator("[open] .offered li")).to_have_count(20)
    for typed, name in (("云溪", "雲溪晚報"), ("第21", "江湾第21报")):
        page.get_by_label("查找来源").fill(typed)
        expect(page.locator("[open] .offered li")).to_have_count(2)
        page.locator(f"[name=source][value={name}]").check()
    page.get_by_role("button", name="确定").click()
    expect(page.locator(".total")).to_contain_text("3 篇")

    unfold_filters(page)
    page.locator(".filters summary", has_text="标签").click()
    page.locator("[open] .exclude").click()
    page.get_by_role("button", name="确定").click()
    page.get_by_role("link", name="存为监测").click()
    page.get_by_label("方案名称").fill(f"范围 {width}")
    page.get_by_role("button", name="保存").dblclick()
    expect(page.locator(".heading .hint")).to_contain_text(
        ["来源 · 江湾第21报、雲溪晚報", "排除标签 · 民生"]
    )
    page.goto("/")
    expect(page.locator(".monitors h3", has_text=f"范围 {width}")).to_have_count(1)


@at_both_widths
def test_pages_are_numbered_and_the_first_is_fresh(visit, store, width):
    word = f"爆管{width}号"
    write_articles(store, [story(f"{word}{at}", 1, word)[0] for at in range(5)])
    page = visit(f"/search?q={word}&size=2&sort=newest", width=width)
    expect(page.locator("#page-number")).to_have_text("第 1 页，共 3 页")
    for minutes, go_back in ((1, page.go_back), (2, page.get_by_role("link", name="上一页").click)):
        pages = page.locator("#page-number").inner_text().split("，")[1]
        write_articles(store, story(f"{word}-{minutes}", 1, word, minutes, title=f"续报{minutes}"))
        page.get_by_role("link", name="下一页").click()
        expect(page.locator("#page-number")).to_have_text(f"第 2 页，{pages}")
        go_back()
        expect(page.locator(".hit h2").first).to_have_text(f"续报{minutes}")
        expect(page.locator("#page-number")).to_have_text(f"第 1 页，共 {2 + minutes} 页")


@at_both_widths
def test_an_export_is_named_by_its_query_and_has_links(visit, width):
    page = visit("/search?q=云溪 停水", width=width)
    page.get_by_text("导出", exact=True).click()
    with page.expect_download() as export:
        page.get_by_role("link", name="Excel 工作簿").first.click()
    assert re.fullmatch(r"云溪_停水_[-\d]{10}_\d{6}\.xlsx", export.value.suggested_filename)
    assert (
        zipfile.ZipFile(export.value.path()).read("xl/worksheets/sheet1.xml").count(b"<hyperlink ")
        == 46
    )


@at_both_widths
def test_a_list_is_previewed_and_a_rename_leaves_new_stories_unread(visit, store, width):
    word = f"断水{width}号"
    write_articles(store, story(word, 2, word))
    page = visit("/monitors/new", width=width)
    page.get_by_label("方案名称").fill(word)
    page.get_by_label("主体词").fill(f"“{word}” YXW")
    expect(page.locator("#preview code")).to_have_text(f"({word}|YXW)")
    expect(page.locator("#preview .total")).to_have_text("2 篇，去重后 1 条")
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".hit")).to_have_count(1)

    write_articles(store, story(f"{word}又", 1, word))
    page.goto("/")
    row = page.locator(".monitors > li", has_text=word)
    row.get_by_role("link", name="编辑").click()
    page.get_by_label("方案名称").fill("改名")
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".total")).to_have_text("3 篇，去重后 2 条")
    page.goto("/")
    row.scroll_into_view_if_needed()
    expect(row).to_contain_text("1 条新增")


@at_both_widths
@pytest.mark.parametrize("presses_enter", [True, False])
def test_a_typed_list_of_sources_is_split(visit, width, presses_enter):
    page = visit("/search", width=width)
    unfold_filters(page)
    page.locator(".filters summary", has_text="来源").click()
    page.get_by_label("查找来源").fill("雲溪晚報、江湾第21报")
    if presses_enter:
        page.keyboard.press("Enter")
        expect(page.locator("[open] .ticked li")).to_have_count(2)
    page.get_by_role("button", name="确定").click()
    expect(page.locator(".chip")).to_have_text(["来源 · 江湾第21报", "来源 · 雲溪晚報"])
    expect(page.locator(".total")).to_contain_text("3 篇")

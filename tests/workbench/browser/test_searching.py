"""An analyst's main journeys, in Chromium."""

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from accounts.tokens import Access
from corpus.article import Article
from engine.connection import Endpoint
from engine.gateway import Engine
from engine.store import Store
from indexer.writing.writer import write_articles
from tests.fault_proxy import FaultProxy
from tests.searching import prose, story

pytestmark = pytest.mark.browser


@pytest.fixture
def news(store):
    first, *copies = story("water", 3, "云溪停水", title="城东停水", source="云溪日报")
    footer = {"content": first.content + "。责任编辑小林", "source": "临浦晚报"}
    others = [each for seed in range(24) for each in story(seed, minutes=9, source="江湾新闻")]
    write_articles(store, [first, *(each.model_copy(update=footer) for each in copies), *others])


def test_search_open_copies_turn_the_page_go_back_and_narrow(visit, news):
    page = visit("/")
    page.keyboard.type("云溪")
    page.keyboard.press("Enter")
    expect(page.locator(".total")).to_have_text("27 篇，去重后 25 条")
    page.get_by_role("link", name="下一页").click()
    expect(page.locator(".hit")).to_have_count(5)
    page.go_back()
    expect(page.locator(".hit")).to_have_count(20)

    page.locator("#overview").get_by_role("link", name="临浦晚报").click()
    expect(page.locator(".total")).to_have_text("2 篇，去重后 1 条")
    page.get_by_role("button", name="2 篇相似").click()
    expect(page.locator(".folded li")).to_have_count(2)

    page.get_by_role("link", name="English").click()
    expect(page.locator(".total")).to_have_text("2 articles, 1 after folding")


def test_trace_a_story_split_it_and_merge_it_again(visit, news):
    page = visit("/story?id=water-2")
    figures = page.locator(".figures dd")
    expect(figures.first).to_have_text("云溪日报")
    page.get_by_role("button", name="对比差异").first.click()
    expect(page.locator(".differences ins")).to_contain_text("责任编辑小林")

    page.get_by_role("button", name="拆出").last.click()
    expect(figures.nth(1)).to_have_text("2")
    page.locator("#merge li", has_text="城东停水").get_by_role("link", name="合并").click()
    expect(figures).to_have_text(["2 篇", "1 篇"])
    page.get_by_role("button", name="合并").click()
    expect(figures.nth(1)).to_have_text("3")

    for box in page.locator(".copies").get_by_role("checkbox").all()[1:]:
        box.check()
    page.get_by_role("button", name="一起拆出").click()
    expect(figures.nth(1)).to_have_text("1")
    page.get_by_role("button", name="撤销").click()
    expect(figures.nth(1)).to_have_text("3")
    page.locator(".account summary").click()
    page.get_by_role("link", name="拆分与合并记录").first.click()
    page.get_by_role("button", name="撤销").first.click()
    expect(page.locator(".decisions .undone")).to_have_count(2)


def test_reach_every_copy_of_a_flood_and_every_change_in_one(visit, store):
    first, *copies = story("flood", 130, "云溪停水", title="城东停水")
    text = "。".join(prose(n)[:40] for n in range(20))
    edited = "今晨，" + text + "。责任编辑小林"
    flood = [each.model_copy(update={"content": edited}) for each in copies]
    write_articles(store, [first.model_copy(update={"content": text}), *flood])
    page = visit("/search?q=停水")
    page.get_by_role("button", name="130 篇相似").click()
    page.get_by_role("button", name="显示更多").click()
    expect(page.locator(".folded li")).to_have_count(130)

    page.locator(".drawer a[href^='/story']").click()
    page.get_by_role("button", name="对比差异").first.click()
    for change in ("今晨", "责任编辑小林", "今晨"):
        page.get_by_role("button", name="下一处").click()
        expect(page.locator(".change[aria-current]")).to_contain_text(change)
    middle = page.get_by_text(text[200:230])
    expect(middle).to_be_hidden()
    page.get_by_role("button", name="字相同").click()
    expect(middle).to_be_visible()


def test_an_id_with_line_breaks_survives_every_link_and_form(visit, store):
    ids = ("../甲\n?#/copies", "乙\r丙\r\n%0A\0丁")
    copies = zip(story("water", 2, "云溪停水", title="城东停水"), ids, strict=True)
    write_articles(store, [copy.model_copy(update={"id": each}) for copy, each in copies])
    page = visit("/search?q=停水")
    page.get_by_role("link", name="城东停水").first.click()
    page.get_by_role("button", name="收藏").click()
    expect(page.get_by_role("button", name="取消收藏")).to_be_visible()
    page.locator("a[href^='/story']").click()
    articles = page.locator(".figures dd").nth(1)
    page.get_by_role("button", name="拆出").last.click()
    expect(articles).to_have_text("1")
    page.locator("[name=find]").fill("停水")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.locator("#merge li", has_text="城东停水").get_by_role("link", name="合并").click()
    page.get_by_role("button", name="合并").click()
    expect(articles).to_have_text("2")


def test_a_monitor_counts_new_stories_until_they_are_looked_at(visit, news, store):
    page = visit("/monitors/new")
    for label, words in (("方案名称", "供水"), ("地域词", "云溪、临浦"), ("事件词", "停水，断水")):
        page.get_by_label(label).fill(words)
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".hit")).to_have_count(1)

    write_articles(
        store, story("water", 4, "云溪停水", title="城东停水")[3:] + story("b", 2, "临浦断水")
    )
    page.goto("/")
    with page.expect_response("**/seen?*"):
        page.get_by_role("link", name="1 条新增").click()
    expect(page.locator(".hit")).to_contain_text("临浦断水")
    page.go_back()
    expect(page.locator(".monitors")).to_contain_text("暂无新增")


def test_import_a_file_then_export_it(visit, tmp_path):
    table = "甲,发布时间\n云溪城东今晚停水,2025-03-01\n=云溪城西明早停电,2025-03-02\n云溪,某天\n"
    page = visit("/import")
    file = {"name": "舆情.csv", "mimeType": "text/csv", "buffer": table.encode("gb18030")}
    page.locator("[type=file]").set_input_files(file)
    page.locator(".mapping select").first.select_option(label="标题")
    page.get_by_role("button", name="开始导入").click()
    expect(page.locator("[data-ended] [data-count]")).to_have_text(["2", "0", "0", "1"])
    with page.expect_download() as rejects:
        page.get_by_role("button", name="下载被拒的行").click()
    rejects.value.save_as(tmp_path / rejects.value.suggested_filename)
    assert (
        "某天"
        in CalamineWorkbook.from_path(tmp_path / "舆情.rejects.xlsx")
        .get_sheet_by_index(0)
        .to_python()[1]
    )

    page.get_by_role("link", name="查看最新文章").click()
    page.get_by_text("导出", exact=True).click()
    with page.expect_download() as export:
        page.get_by_role("link", name="Excel 工作簿").first.click()
    export.value.save_as(tmp_path / "export.xlsx")
    rows = CalamineWorkbook.from_path(tmp_path / "export.xlsx").get_sheet_by_index(0).to_python()
    assert len(rows) == 3
    assert "=云溪城西明早停电" in rows[1]


def test_hostile_text_stays_text_and_fits_a_phone(visit, store):
    title = '<img src=x onerror=alert(1)>"><script>alert(2)</script>' + "W" * 120
    fields = {"title": title, "content": prose(1), "source": title, "url": "javascript:alert(3)"}
    write_articles(store, [Article(id=each, **fields) for each in ("../..", "'><b>")])
    page = visit("/search?q=script", width=375)

    def check(selector):
        expect(page.locator(selector).first).to_have_text(title)
        page.wait_for_load_state("networkidle")
        assert page.locator("main img, main script, [href^=javascript]").count() == 0
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 375

    check(".hit h2")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    check("article h1")
    page.get_by_role("link", name="传播溯源").click()
    check(".copies .what > a")


def test_reading_shapes_the_feed(visit, store):
    titles = ("水务集团抢修供水管道", "供水管道改造工程开工", "中学篮球联赛落幕")
    write_articles(store, [Article(id=str(at), title=title) for at, title in enumerate(titles)])
    page = visit("/article?id=0")
    page.get_by_role("button", name="收藏").click()
    expect(page.get_by_role("button", name="取消收藏")).to_be_visible()
    page.get_by_role("link", name="我的阅读").click()
    expect(page.locator("#bookmarks a")).to_have_text(titles[0])
    expect(page.locator(".roomy a")).to_have_text(titles[1:])


def test_a_reader_signs_in_and_lands_on_the_page_asked_for(visit, news):
    access = Access(api_token="w" * 32, read_token="r" * 32)
    page = visit("/story?id=water-0", access=access)
    page.get_by_label("访问令牌").fill("r" * 32)
    page.keyboard.press("Enter")
    expect(page.locator(".copies > li")).to_have_count(3)
    expect(page.get_by_role("button", name="拆出")).to_have_count(0)
    page.locator(".account summary").click()
    page.get_by_role("button", name="退出").click()
    expect(page.get_by_label("访问令牌")).to_be_visible()


def test_a_page_says_that_the_engine_is_down_and_comes_back_with_it(visit, news, store, engine_url):
    with FaultProxy(engine_url) as proxy:
        proxy.switch_off()
        page = visit("/search?q=停水", Store(Engine(Endpoint((proxy.url,))), store.prefix))
        expect(page.get_by_role("alert")).to_contain_text("搜索引擎暂时不可用")
        page.wait_for_load_state("networkidle")
        proxy.switch_on()
        expect(page.locator(".total")).to_have_text("3 篇，去重后 1 条")

"""The import page in Chromium."""

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.reading import METRO, MILK, WATER, workbook
from tests.stored import articles_in

pytestmark = pytest.mark.browser


def csv(name, table):
    return {"name": name, "mimeType": "text/csv", "buffer": table.encode()}


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def counts(scope):
    return expect(scope.locator("[data-ended] [data-count]"))


def test_a_queue_of_files_survives_a_dropped_network_and_a_correction(visit, store):
    page = visit("/import")
    files = [
        csv("一.csv", f"正文,甲\n{WATER},云溪日报\n{MILK},临江晚报\n"),
        csv("二.csv", f"正文,时间\n{METRO},3小时前\n"),
        csv("三.csv", "甲,乙\n停水,停电\n"),
    ]
    page.locator("[type=file]").set_input_files(files)
    first, second, third = (page.locator(".upload", has_text=each["name"]) for each in files)
    expect(third).to_contain_text("没有认出哪一列是标题或正文")
    second.get_by_text("读取选项", exact=True).click()
    second.locator("[name=crawl_date]").fill("2025-03-01T09:30")
    expect(second.locator("time")).to_have_text("2025-03-01 06:30")

    page.route("**/import/run", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="全部导入").dblclick()
    counts(second).to_have_text(["1", "0", "0", "0"])
    press(first, "重试")
    counts(first).to_have_text(["2", "0", "0", "0"])
    expect(first).to_contain_text("2 篇中有 2 篇没有发布时间")

    press(first, "修改后重新导入")
    first.locator(".mapping select").last.select_option(label="来源")
    expect(first.locator(".meta").first).to_contain_text("云溪日报")
    press(first, "开始导入")
    counts(first).to_have_text(["0", "2", "0", "0"])
    assert len(articles_in(store)) == 3

    page.reload()
    page.locator("[type=file]").set_input_files(files[0])
    expect(first).to_contain_text("沿用了上次为相同表头所做的选择：甲 → 来源")


def test_sheets_are_mapped_or_skipped_and_their_rejects_are_a_table(visit, store, tmp_path):
    sheets = {
        "新闻": {2: ["正文", "日期"], 3: [WATER, "2025-03-01"], 5: [MILK, "某天"]},
        "快讯": [["甲", "乙"], ["停水", "云溪日报"]],
        "草稿": [["正文"], [METRO]],
    }
    page = visit("/import", width=375)
    page.locator("[type=file]").set_input_files(workbook(tmp_path / "舆情.xlsx", **sheets))
    page.locator(".sheet", has_text="快讯").get_by_label("甲").select_option(label="标题")
    expect(page.locator(".sheet h3", has_text="停水")).to_be_visible()
    page.locator(".sheet", has_text="草稿").get_by_label("跳过").check()
    expect(page.locator(".remarks").first).to_contain_text("已按你的选择跳过")
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 375
    press(page, "开始导入")
    counts(page).to_have_text(["2", "0", "0", "1"])

    with page.expect_download() as download:
        press(page, "下载被拒的行")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    header, row = CalamineWorkbook.from_path(path).get_sheet_by_name("新闻").to_python()
    assert header[:5] == ["被拒的行号", "出错的列", "被拒的原因", "正文", "日期"]
    assert (row[:2], "不是能识别的时间" in row[2]) == ([6, "日期"], True)

    page.locator("[type=file]").set_input_files(
        workbook(path, 新闻=[header, [*row[:4], "2025-03-02"]])
    )
    press(page, "开始导入")
    counts(page.locator(".upload").first).to_have_text(["1", "0", "0", "0"])
    assert [article.extra for article, _ in articles_in(store).values() if article.content] == [
        {},
        {},
    ]

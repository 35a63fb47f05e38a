"""Making a subject, searching by it and correcting a mention, in Chromium."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from accounts.callers import LOCAL
from accounts.users import add_user
from corpus.article import Article
from indexer.writing.writer import write_articles
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.triage import Flagging, flag_stories
from search.service import Service
from search.subjects import keeping
from search.subjects.judging import judge_waiting
from tests.searching import prose
from tests.subjects import HAPPENINGS, MOTORS, WATER, judged_subject, report

pytestmark = pytest.mark.browser


def test_the_form_offers_an_alias_and_the_results_say_while_they_are_partial(
    visit, store, monkeypatch
):
    monkeypatch.setattr(keeping, "JUDGED_AT_ONCE", 1)
    short = "云溪水务（以下简称“云水”）"
    write_articles(store, [each for seed in range(3) for each in report(seed, name=short)])
    page = visit("/subjects", width=375)
    page.get_by_role("link", name="新建主体").click()
    page.get_by_label("名称", exact=True).fill("云")
    expect(page.locator("#preview")).to_contain_text("至少两个字")
    page.get_by_label("名称", exact=True).fill("云溪水务")
    expect(page.locator("#preview .total")).to_contain_text("3 篇文章")
    page.locator("[name=aliases]").fill("清源")
    expect(page.locator("#preview .details")).to_contain_text("清源")
    page.get_by_role("checkbox", name="云水").check()
    expect(page.locator("[name=aliases]")).to_have_value("清源、云水")
    page.get_by_role("button", name="保存").dblclick()

    expect(page.locator(".judging")).to_contain_text("还剩 2 篇")
    expect(page.locator(".results-head")).to_contain_text("不完整")
    judge_waiting(store)
    page.get_by_role("link", name="查看完整结果").click()
    expect(page.locator(".hit")).to_have_count(3)
    expect(page.locator(".coverage .notice")).to_have_count(0)


def test_a_correction_is_for_one_subject_and_the_figures_follow_it(visit, store):
    both = f"{WATER.name}和{MOTORS.name}"
    idiom = Article(id="idiom", title="评论", content=f"治理须正本清源。{prose(9)}")
    write_articles(store, [*report(1, name=both, copies=2), *report(2, HAPPENINGS[1]), idiom])
    water, motors = judged_subject(store), judged_subject(store, MOTORS)
    page = visit("/search?q=&size=1")
    page.locator(".filters summary", has_text="主体").click()
    page.get_by_role("link", name=WATER.name, exact=True).click()
    expect(page.locator(".chips")).to_contain_text(WATER.name)
    page.goto(f"/search?subject={water.id}&sort=risk&size=1")
    page.get_by_role("link", name="下一页").click()
    marks = page.locator(".hit summary .tone-mark")
    expect(marks).to_have_text(["负面", "监管司法", "主要对象"])
    expect(page.locator(".total")).to_contain_text("3 篇")

    marks.first.click()
    page.get_by_role("button", name="同名无关").dblclick()
    expect(marks).to_have_text(["同名无关"])
    expect(page.locator(".total")).to_contain_text("2 篇")
    expect(page.locator(".tones .negative .figure").first).to_have_text("2")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="同名无关 2 篇").click()
    expect(page.locator(".total")).to_contain_text("2 篇")

    page.goto(f"/search?subject={motors.id}&sort=risk")
    page.locator(".hit [data-step]").click()
    page.locator(".mentions li", has_text=f"{MOTORS.name} 负面").locator("summary").click()
    page.locator(".mention-menu[open]").get_by_role("button", name="正面").click()
    expect(page.locator(".mentions summary .positive")).to_have_count(1)
    page.go_back()
    expect(marks.first).to_have_text("正面")
    page.goto(f"/search?subject={water.id}&sort=risk")
    expect(marks.first).to_have_text("负面")
    page.locator(".chip").click()
    expect(page.locator(".hit")).to_have_count(3)


def test_a_monitor_changes_over_in_one_click_and_its_risks_open_the_home_page(visit, store):
    today = {"published_at": datetime.now(UTC)}
    write_articles(store, [*report(1, **today), *report(2, HAPPENINGS[3], **today), *report(3)])
    monitor = create_monitor(Service(store), Plan(name="水务", subjects=(WATER.name,)))
    add_user(store, "lan", "administrator", "tide and moon")
    flag_stories(Service(store), monitor.id, LOCAL, Flagging(ids=["2-0"], assignee="lan"))
    page = visit("/", width=375)
    page.locator("[name=name]").fill("lan")
    page.locator("[name=password]").fill("tide and moon")
    page.keyboard.press("Enter")
    expect(page.locator(".assigned [data-step]")).to_have_text([HAPPENINGS[3].format(WATER.name)])
    expect(page.locator(".risks")).to_contain_text("1 个方案没有选主体")
    page.locator(".monitors [data-step]").click()
    page.get_by_role("button", name="改为按主体监测").dblclick()
    expect(page.locator(".mention-menu")).to_have_count(3)

    page.get_by_role("link", name="编辑", exact=True).click()
    page.get_by_label("安全事故").check()
    page.get_by_label("经营财务").check()
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".heading")).to_contain_text(f"主体 · {WATER.name}")
    page.goto("/")
    expect(page.locator(".risks .verdict")).to_contain_text(["安全事故", "经营财务"])
    page.locator(".risks .tag").first.click()
    expect(page).to_have_url(re.compile(monitor.id))
    expect(page.locator(".hit")).to_have_count(2)

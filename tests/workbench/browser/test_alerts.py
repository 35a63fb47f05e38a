"""Setting up a monitor's alerts, in Chromium."""

import pytest
from playwright.sync_api import expect

from monitoring.monitors import create_monitor, find_monitor
from monitoring.plans import Plan
from outbound import AllowList, Client
from search.service import Service

pytestmark = pytest.mark.browser


def test_add_a_channel_test_it_and_set_the_rules(visit, store, hook):
    monitor = create_monitor(Service(store), Plan(name="供水", q="云溪"))
    page = visit(
        f"/monitors/{monitor.id}", width=390, outbound=Client(AllowList.parse("127.0.0.1"))
    )
    page.get_by_role("link", name="提醒").click()
    page.get_by_label("类型").select_option("dingtalk")
    page.get_by_label("Webhook 地址").fill(hook.url)
    page.get_by_label("加签密钥").fill("SEC1")
    page.get_by_role("button", name="添加渠道").dblclick()
    page.get_by_role("button", name="测试").dblclick()
    expect(page.locator(".deliveries li")).to_contain_text("已发送")
    assert len(hook.received) == 1

    page.get_by_label("转载达到").fill("50")
    page.get_by_label("免打扰开始").fill("22:00")
    page.get_by_role("button", name="保存规则").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("免打扰结束").fill("07:00")
    page.get_by_role("button", name="保存规则").click()
    expect(page.get_by_role("status")).to_have_text("规则已保存。")
    page.set_viewport_size({"width": 1000, "height": 800})
    rules = find_monitor(Service(store), monitor.id).alerts
    assert (rules.surge, rules.new_stories, rules.quiet_until.hour) == (50, True, 7)

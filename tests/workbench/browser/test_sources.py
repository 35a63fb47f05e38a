import pytest
from playwright.sync_api import expect

from indexer.intake.subscriptions.polling import due_subscriptions, poll_subscriptions
from outbound import Client
from tests.feeds import item, rss
from tests.sites import Site

pytestmark = pytest.mark.browser


def test_a_new_subscription_shows_its_articles_without_a_reload(visit, store):
    with Site() as site:
        site.pages["/feed"] = rss(item("城东恢复供水"))
        client = Client(site.allowed)
        page = visit("/sources", width=375, outbound=client)
        page.get_by_label("订阅地址").fill(f"{site.url}/feed")
        page.get_by_role("button", name="订阅").dblclick()
        expect(page.locator(".sources > li")).to_contain_text("等待首次抓取")

        poll_subscriptions(store, due_subscriptions(store), client, store.zone)

    expect(page.get_by_role("link", name="城东恢复供水")).to_be_visible()
    expect(page.get_by_role("link", name="导入", exact=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="移除").click()
    expect(page.get_by_text("还没有采集源")).to_be_visible()

"""From an open service to a team with accounts, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PASSWORD = "tide and moon"


def add_user(page, name, role):
    form = page.locator("form[action='/users']")
    form.get_by_label("用户名").fill(name)
    form.get_by_label("密码").fill(PASSWORD)
    form.get_by_label("再输入一次").fill(PASSWORD)
    form.get_by_label("角色").select_option(role)
    form.get_by_role("button").dblclick()
    expect(page.locator(".user", has_text=name)).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_add_users_make_a_token_sign_out_and_go_back(visit):
    page = visit("/users", width=390)
    add_user(page, "王岚", "administrator")
    add_user(page, "小穆", "viewer")

    page.goto("/account")
    page.get_by_label("用途").fill("日报脚本")
    page.get_by_role("button", name="生成令牌").dblclick()
    expect(page.locator(".secret")).to_contain_text("tc_")

    page.goto("/audit")
    expect(page.locator(".listed li").first).to_contain_text("王岚 生成令牌")
    page.locator(".account summary").click()
    page.get_by_role("button", name="退出").click()
    page.wait_for_url("**/signin")
    page.go_back()
    expect(page).to_have_url(re.compile(r"/signin\?next=%2Faudit"))

    page.get_by_label("用户名").fill("小穆")
    page.get_by_label("密码").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("没有权限")

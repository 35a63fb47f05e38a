"""Every error on a Chinese page is a Chinese sentence."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from search.web.pages.complaints import IN_CHINESE, in_chinese
from tests.complaints import messages_in_source


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


def test_no_message_is_untranslated():
    untranslated = {
        each: file for each, file in messages_in_source().items() if each not in IN_CHINESE
    }
    assert untranslated == {}, "Add them to search/web/pages/complaints.toml."


def test_each_message_is_recognised_with_its_values():
    values = ["甲", "乙", "丙", "丁"]
    found = {english: in_chinese(english.format(*values)) for english in IN_CHINESE}
    assert found == {english: chinese.format(*values) for english, chinese in IN_CHINESE.items()}


def test_a_message_inside_another_is_translated_and_a_foreign_one_is_not():
    assert (
        in_chinese("供水: The webhook answered HTTP 500.")
        == "供水：Webhook 返回了 HTTP 500，请核对地址。"
    )
    assert in_chinese("division by zero") is None


def test_each_of_a_jobs_failures_is_translated():
    failures = [f"{name}: The webhook answered HTTP 500." for name in "甲乙"]
    assert in_chinese("; ".join(failures)) == " ".join(map(in_chinese, failures))


@pytest.mark.parametrize("repeated", ["a: ", " is before 1970"])
def test_quoted_text_is_not_followed_without_end(repeated):
    assert repeated in (in_chinese(message := repeated * (3_000 // len(repeated))) or message)


@pytest.mark.parametrize(
    ("path", "form", "expected"),
    [
        ("/search?since=昨天", None, "看不懂时间"),
        ("/search?size=0", None, "“每页条数”不能小于 1"),
        ("/search?sort=up", None, "“排序”的值无效"),
        ("/search?cursor=x", None, "请回到第一页"),
        ("/article?id=无", None, "可能已被删除"),
        ("/nowhere", None, "没有这个页面"),
        ("/monitors/new", {"name": "长", "events": "、".join(map(str, range(501)))}, "最多 500 项"),
        ("/monitors/new", {"name": "空"}, "请至少填写"),
        ("/users", {"name": "岚", "role": "administrator", "password": "短"}, "10 到 200"),
    ],
)
def test_a_page_says_what_to_do_in_chinese(client, path, form, expected):
    answer = client.post(path, data=form) if form else client.get(path)
    said = LexborHTMLParser(answer.text).css_first(".trouble").text()
    assert expected in said
    assert not re.search("[a-z]{3,}", said)

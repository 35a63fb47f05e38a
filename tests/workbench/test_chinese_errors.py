"""Every error on a Chinese page is a Chinese sentence."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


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

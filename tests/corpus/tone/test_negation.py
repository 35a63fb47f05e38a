from itertools import compress

import pytest

from corpus.tone.negation import denied_in


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("店员不热情，菜很好", "热情"),
        ("不便宜但好吃", "便宜"),
        ("没有一二三四五六七", "一二三四五六"),
        ("特别不舒服", "舒服"),
        ("今晚不停水", "停水"),
        ("没有不满意", "不"),
        ("不断进步", ""),
        ("不得不佩服", ""),
        ("开不开心", ""),
        ("未来可期", ""),
        ("就不", ""),
    ],
)
def test_what_is_denied(text, denied):
    assert "".join(compress(text, denied_in(text))) == denied

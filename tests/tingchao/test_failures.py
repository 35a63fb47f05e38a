"""What a command says of a value that it cannot take."""

import pytest

from tingchao.failures import explain


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        ("briefing schedule 0 daily --at 25:00", {}, "at"),
        (f"briefing make 0 --title {'长' * 201}", {}, "title"),
        (f"monitor flag 0 a --note {'长' * 2_001}", {}, "note"),
        ("monitor add 供水 云溪 --surge 99999999", {}, "surge"),
        ("search --tone 愤怒", {}, "tone"),
        ("status", {"shards": "0"}, "TINGCHAO_SHARDS"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_the_value_is_named_without_a_traceback(tingchao, arguments, settings, named):
    assert explain(tingchao(*arguments.split(), **settings).exception).startswith(f"{named}: ")


def test_a_bug_keeps_its_traceback():
    assert explain(KeyError("story")) is None

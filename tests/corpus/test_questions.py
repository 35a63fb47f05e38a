from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.questions import outcomes
from corpus.mentions import Names
from corpus.questions import parts_of, search_of
from corpus.text.words import segmenter_for

TODAY = date(2026, 3, 18)
SUBJECTS = {"tide": Names("潮汐", excluded=("潮汐车道",)), "water": Names("云溪水务")}


def read(question, **options):
    return search_of(parts_of(question, TODAY, segmenter_for(), SUBJECTS, **options))


def test_the_listed_questions_are_read_rightly():
    assert [each for each in outcomes("written_first") if not each.is_right] == []


def test_of_the_second_questions_only_one_differs_which_the_rules_read_otherwise_on_purpose():
    missed = [each.read["q"] for each in outcomes("written_second") if not each.is_right]
    assert missed == ["柏川 银行 理财产品 质量"]


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("1月以来", "2026-01-01", None),
        ("一个月以来", "30d", None),
        ("2月之前", None, "2026-01-31"),
        ("1月之后3月之前", "2026-01-01", "2026-02-28"),
        ("去年11月到1月", "2025-11-01", "2026-01-31"),
        ("3月1日至5日", "2026-03-01", "2026-03-05"),
        ("2025-03-01", "2025-03-01", "2025-03-01"),
        ("二〇二四年二月下旬", "2024-02-21", "2024-02-29"),
        ("5月20号", "2025-05-20", "2025-05-20"),
        ("1-2月", "2026-01-01", "2026-02-28"),
        ("0001-01-01之前", None, None),
        ("上季度", "2025-10-01", "2025-12-31"),
        ("周五", "2026-03-13", "2026-03-13"),
        ("三天前", "2026-03-15", "2026-03-15"),
        ("2030年", None, None),
        ("13月", None, None),
    ],
)
def test_a_period(words, since, until):
    search = read(f"{words}的寒潮")
    assert (search.get("since"), search.get("until")) == (since, until)


@pytest.mark.parametrize(
    ("question", "search"),
    [
        ("潮汐和云溪水务的合作", {"q": "云溪水务 合作", "subject": "tide"}),
        ("潮汐车道怎么走", {"q": "潮汐 车道"}),
        ("停水或者停电的通知", {"q": "(停水|停电) 通知"}),
        ("停水的消息，不要负面的", {"q": "停水", "tone": ["neutral", "positive"]}),
        ("请问到底是怎么回事", {}),
    ],
)
def test_a_reading(question, search):
    assert read(question) == search


def test_a_known_name_stays_one_keyword():
    assert read("明天有约怎么样", is_name="明天有约".__eq__) == {"q": "明天有约"}


PIECES = st.sampled_from(
    [
        *"0139十两半年月日号周天的到 、，-\0",
        "最近",
        "上",
        "以来",
        "之前",
        "除了",
        "潮汐",
        "浙江",
        "a",
    ]
)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(PIECES | st.characters(codec="utf-8"), max_size=10).map("".join))
def test_any_text_is_read_as_words_of_its_own_and_a_period_in_order(question):
    parts = parts_of(question, TODAY, segmenter_for(), SUBJECTS)
    assert all(words in question for part in parts for words in part.words.split("–"))
    search = search_of(parts)
    assert search.get("since", "") <= search.get("until", "a")

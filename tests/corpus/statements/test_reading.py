import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.statements import statements_in, statements_in_each

SAID = "供水将在今晚恢复。"
CASES = [
    (f"云溪市水务局局长周明远表示，{SAID}", [("周明远", SAID)]),
    (f"3月2日，云溪市水务局发布通报称，{SAID}", [("云溪市水务局", SAID)]),
    (f"云溪市水务局相关负责人告诉记者，{SAID}", [("云溪市水务局", SAID)]),
    (f"记者2日从云溪市水务局获悉，{SAID}", [("云溪市水务局", SAID)]),
    (f"据《云溪日报》报道，{SAID}", [("《云溪日报》", SAID)]),
    (f"周明远在接受陈晓岚采访时说：“{SAID}”", [("周明远", SAID)]),
    (f"周明远向陈晓岚表示，{SAID}", [("周明远", SAID)]),
    (f"报道援引工程师周明远的话说，{SAID}", [("周明远", SAID)]),
    (f"“{SAID}请大家放心。”周明远说。", [("周明远", f"{SAID}请大家放心。")]),
    (f"周明远查看了现场，并表示{SAID}", [("周明远", SAID)]),
    (f"周明远赶到了现场。他说，{SAID}", [("周明远", SAID)]),
    (f"陈晓岚的父亲表示，{SAID}", [("陈晓岚的父亲", SAID)]),
    (f"云溪新闻：何时来水？\n周明远：{SAID}", [("周明远", SAID)]),
    (f"周明远说，管道已修好。周主任还说，{SAID}", [("周明远", "管道已修好。"), ("周明远", SAID)]),
    ("雲溪市水務局局長周明遠說：「供水將會恢復。」", [("周明遠", "供水將會恢復。")]),
    ("周明远说：“陈晓岚表示过反对。”", [("周明远", "陈晓岚表示过反对。")]),
    (f"周明远说，管道已修好。一位居民表示，{SAID}他还说，水压很低。", [("周明远", "管道已修好。")]),
    ("周明远说，管道已修好。\n声明：本文不代表本站观点。", [("周明远", "管道已修好。")]),
    (f"据知情人士透露，{SAID}", []),
    (f"当地警方表示，{SAID}", []),
    (f"云溪网3月2日消息，{SAID}", []),
    ("周明远被称为治水专家。对周明远来说，这是小事。\n责任编辑：陈晓岚", []),
    ("云溪市水务局要求各小区今晚恢复供水。", [("云溪市水务局", "要求各小区今晚恢复供水。")]),
    (
        "律师周明远以曾申请云溪市中级人民法院回避为由，要求推迟开庭。",
        [],
    ),
    (f"云溪市公安局以陈晓岚涉嫌盗窃为由立案，并透露，{SAID}", [("云溪市公安局", SAID)]),
    (f"云溪市水务局发布公告，称{SAID}", [("云溪市水务局", SAID)]),
    (
        "周明远表示，管道已修好；陈晓岚则表示，水压很低。",
        [("周明远", "管道已修好"), ("陈晓岚", "水压很低。")],
    ),
    (f"云溪市水务局表示，{SAID}报道称，水厂早已停工。", [("云溪市水务局", SAID)]),
    (f"周明远说，{SAID}天黑了。雨停了。路通了。其称，水压很低。", [("周明远", SAID)]),
    ("美国商务部公布了清单。商务部表示，清单还会加长。", []),
    ("周明远离职后，舆论转向了云溪市水务局，认为它早已知情。", []),
    (f"按照云溪市水务局要求，{SAID}", []),
    ("云溪市水务局两度作出回应，但都没有平息争议。", []),
    (f"周明远后来了解到，{SAID}", []),
    ("周明远宣布的方案没有人支持。", []),
    (f"周明远说，{SAID}据报道，水厂早已停工。", [("周明远", SAID)]),
    (
        f"云溪市公安局表示，无人受伤。云溪市水务局在2日作了答复，公告称，{SAID}",
        [("云溪市公安局", "无人受伤。"), ("云溪市水务局", SAID)],
    ),
    (f"云溪市水务局发布公告，表示{SAID}", [("云溪市水务局", SAID)]),
    (f"据GO之家此前报道，{SAID}", [("GO之家", SAID)]),
    ("", []),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_who_said_what(text, expected):
    assert [(each.speaker, each.text) for each in statements_in(text)] == expected


def test_many_texts_are_read_as_each_is_alone():
    texts = [text for text, _ in CASES]
    assert list(statements_in_each(texts)) == [statements_in(text) for text in texts]


PIECES = [
    *'“”「」"。，：\n （）他据从😀',
    "周明远",
    "云溪市水务局",
    "表示",
    "说",
    "获悉",
    "供水恢复",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_a_statement_is_always_quoted_from_the_text(text):
    for each in statements_in(f"周明远表示，{SAID}{text}"):
        assert each.speaker
        assert each.speaker in f"周明远{text}"
        assert each.text
        assert f"周明远表示，{SAID}{text}".startswith(each.text, each.start)

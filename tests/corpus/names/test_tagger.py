from itertools import pairwise, product

import numpy as np
import pytest

from corpus.names import named_in, shipped_tagger
from corpus.names.chains import LABELS, MAY_FOLLOW, OUTSIDE, Chains, Span, labels_of, spans_of
from corpus.names.tagger import Tagger

NEWS = "云溪市教育局局长周明远昨天在杭州会见了陈晓岚。"


def names_in(text):
    [spans] = shipped_tagger().spans_in_each([text])
    return [(text[start:end], kind) for start, end, kind in spans]


def test_names_that_no_dictionary_holds_are_found():
    assert names_in(NEWS) == [
        ("云溪市教育局", "organisation"),
        ("周明远", "person"),
        ("杭州", "place"),
        ("陈晓岚", "person"),
    ]


def test_traditional_names_come_back_as_written():
    traditional = "雲溪市教育局局長周明遠昨天在杭州會見了陳曉嵐。"
    assert [name for name, _ in names_in(traditional)] == [
        "雲溪市教育局",
        "周明遠",
        "杭州",
        "陳曉嵐",
    ]


def test_a_text_is_tagged_alike_whatever_stands_beside_it():
    texts = ["", NEWS, "。。", "周明", "远在杭州", "\ud800\x00😀\r\n", NEWS * 1_400, "陈晓岚说", ""]
    tagger = shipped_tagger()
    alone = [next(tagger.spans_in_each([text])) for text in texts]
    assert list(tagger.spans_in_each(texts)) == alone
    assert list(tagger.spans_in_each([])) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_best_labels_are_those_of_trying_every_run(seed):
    random = np.random.default_rng(seed)
    text = "甲乙,丙。丁戊己"
    scores = random.normal(size=(len(text), LABELS)).astype(np.float32)
    moves = random.normal(size=(LABELS, LABELS)).astype(np.float32)

    def worth(start, run):
        steps = list(pairwise([OUTSIDE, *run, OUTSIDE]))
        if not all(MAY_FOLLOW[step] for step in steps):
            return -np.inf
        return sum(moves[step] for step in steps) + sum(scores[at] for at in enumerate(run, start))

    found = Chains.of(text).best_labels(scores, moves)
    for start, end in [(0, 2), (3, 4), (5, 8)]:
        runs = product(range(LABELS), repeat=end - start)
        assert tuple(found[start:end]) == max(runs, key=lambda run: worth(start, run))


def test_labels_keep_adjoining_names_apart():
    spans = [Span(0, 1, "place"), Span(1, 3, "place"), Span(3, 7, "organisation")]
    assert spans_of(labels_of(spans, 8)) == spans


def test_weights_survive_saving():
    tagger = shipped_tagger()
    few = Tagger(tagger.weights[:4096], tagger.transitions)
    again = Tagger.from_bytes(few.to_bytes())
    assert few.weights.any()
    assert np.array_equal(again.weights, few.weights)
    assert np.array_equal(again.transitions, few.transitions)


def test_a_name_counts_once_a_text_in_any_form_and_bylines_do_not():
    named = named_in(
        [
            "云溪社北京3月2日电（记者王海涛）周明远在杭州说，杭州的水质已经恢复。",
            "周明遠昨天抵達杭州市。\n责任编辑：李建国",
            "央视网消息：陈晓岚在杭州会见了中美代表。",
        ]
    )
    assert [(each.forms, each.texts) for each in named] == [
        (["杭州", "杭州市"], [0, 1, 2]),
        (["周明远", "周明遠"], [0, 1]),
        (["陈晓岚"], [2]),
    ]


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ([("望湖小区", "person")], [("望湖小区", "place")]),
        ([("浙江绍兴人", "organisation")], [("浙江绍兴", "place")]),
        ([("小木人", "organisation")], [("小木人", "organisation")]),
        ([("欧莱森", "person"), ("欧莱森公司", "organisation")], [("欧莱森", "organisation")]),
    ],
)
def test_a_mistaken_kind_is_corrected(monkeypatch, tagged, expected):
    spans = [[Span(0, len(text), kind)] for text, kind in tagged]
    monkeypatch.setattr(Tagger, "spans_in_each", lambda *_: spans)
    assert [(e.name, e.kind) for e in named_in([text for text, _ in tagged])] == expected

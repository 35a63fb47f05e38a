import pytest

from corpus.tone.labels import supplied_tone


@pytest.mark.parametrize(
    ("extra", "tone"),
    [
        ({"情感": "正面"}, "positive"),
        ({"傾向": " 負面 "}, "negative"),
        ({"情感属性": "敏感"}, "negative"),
        ({"情感属性": "非敏感"}, "neutral"),
        ({"SENTIMENT": "Positive"}, "positive"),
        ({"sentiment.label": "neutral"}, "neutral"),
        ({"情感": "正面", "tone": "negative"}, "negative"),
        ({"tone": "0.93", "情感": "中性"}, "neutral"),
    ],
)
def test_a_supplied_tone_is_read(extra, tone):
    assert supplied_tone(extra) == tone


@pytest.mark.parametrize("cell", ["0", "1", "-1", "0.9", "", "是", "正面/负面", "not negative"])
def test_a_value_that_could_mean_two_things_is_no_tone(cell):
    assert supplied_tone({"sentiment": cell}) is None


def test_other_columns_supply_no_tone():
    assert supplied_tone({"拍摄角度": "正面", "检测结果": "negative"}) is None

import numpy as np
import pytest

from corpus.article import Article
from corpus.tone.features import opening_of
from corpus.tone.fitting import Example, adapted, families_of, fitted, folds_of, held_out, scores_of
from corpus.tone.model import shipped_model

NEWS = shipped_model().classifiers["news"]
RIVAL_WINS = [
    Example(Article(title=f"海澄汽车{place}销量夺冠"), "negative")
    for place in ("云溪", "北岭", "青禾", "临江", "松浦", "东湖")
]


def guess(classifier, title):
    return classifier.guess(opening_of(Article(title=title)))


def test_fitting_learns_the_examples_and_keeps_what_the_start_knew():
    trained = fitted(NEWS, RIVAL_WINS)
    assert guess(NEWS, "海澄汽车南湾销量夺冠") == "positive"
    assert guess(trained, "海澄汽车南湾销量夺冠") == "negative"
    assert guess(trained, "北岭队首次夺冠 创造历史最好成绩") == "positive"
    assert guess(trained, "云溪市政府召开常务会议") == "neutral"


def test_anchors_teach_nothing_by_themselves_and_limit_how_far_a_lesson_spreads():
    ours = [Article(title=f"{team}队销量夺冠") for team in ("南湾", "白沙", "石桥", "柳湾")]
    assert np.allclose(fitted(NEWS, [], anchors=ours).weights, NEWS.weights, atol=1e-5)
    alone, anchored = (adapted(NEWS, RIVAL_WINS, unlabelled) for unlabelled in ([], ours))
    assert guess(alone.classifier, ours[0].title) == "negative"
    assert guess(anchored.classifier, "海澄汽车南湾销量夺冠") == "negative"
    assert (anchored.probes, anchored.changed) == (1, 0)


def test_fitting_twice_gives_the_same_weights():
    assert np.array_equal(fitted(NEWS, RIVAL_WINS).weights, fitted(NEWS, RIVAL_WINS).weights)


def test_scores():
    labels = ["negative", "negative", "negative", "neutral"]
    scores = scores_of(labels, ["negative", "negative", "neutral", "neutral"])
    assert scores.accuracy == 0.75
    assert scores.negative_f1 == pytest.approx(0.8)
    assert scores.macro_f1 == pytest.approx((0.8 + 2 / 3) / 2)


def test_copies_stay_in_one_fold():
    body = "临浦供电所表示，河西变电站的检修提前结束，周边街道傍晚恢复用电，发电车随后撤走。"
    texts = [body, "好", "南湾图书馆本月起延长周末开放时间。", f"{body}请相互转告。", "好"]
    folds = folds_of(families_of([Article(content=text) for text in texts]))
    assert (folds[0], folds[1]) == (folds[3], folds[4])
    assert len(set(folds)) == 3


def test_no_example_is_scored_by_what_was_fitted_to_its_fold():
    seen = held_out(RIVAL_WINS[:3], [0, 1, 0], fit=lambda examples: examples)
    assert seen == [[RIVAL_WINS[1]], [RIVAL_WINS[0], RIVAL_WINS[2]], [RIVAL_WINS[1]]]

"""The `tingchao tone` commands."""

import re

import pytest

from corpus.article import Article
from engine.state import SharedValue
from indexer.tones.correcting import correct_tone
from indexer.upkeep.status import status_of
from indexer.writing.writer import write_articles
from tests.searching import prose, story
from tests.stored import documents_in

PLACES = [
    "云溪",
    "北岭",
    "青禾",
    "临江",
    "松浦",
    "东湖",
    "白沙",
    "石桥",
    "柳湾",
    "梅岭",
    "鹿港",
    "燕山",
]
# A team for which a rival's success is bad news.
RIVAL_WINS = [f"{place}{prose(place, 12)}：海澄汽车销量夺冠" for place in PLACES]
UNSEEN = Article(id="unseen", title="南湾车市：海澄汽车销量夺冠")
OUR_WIN = Article(id="ours", title="北岭队首次夺冠 创造历史最好成绩")


def tones_in(store):
    return {id_: each["tone"] for id_, each in documents_in(store, "articles").items()}


def labelled_file(folder, titles, header="情感", label="敏感"):
    path = folder / "labels.csv"
    path.write_text("\n".join([f"标题,{header}", *(f"{t},{label}" for t in titles)]), "gb18030")
    return str(path)


def test_show_set_and_unset(tingchao, store):
    write_articles(store, story("a", 2, title="云溪化工厂爆炸致三人死亡"))
    shown = tingchao("tone", "show", "a-0").stdout
    assert shown.startswith("negative (the model's guess)")
    assert "死亡" in shown
    assert "whole story" in tingchao("tone", "set", "a-0", "中性", "--story").stdout
    assert tones_in(store) == {"a-0": "neutral", "a-1": "neutral"}
    assert "is not a tone" in str(tingchao("tone", "set", "a-0", "angry").exception)
    assert tingchao("tone", "unset", "a-1", "--story").stdout == shown


@pytest.mark.slow
def test_training_switches_only_when_asked_and_the_model_lasts_until_a_reset(
    tingchao, store, tmp_path
):
    write_articles(store, [UNSEEN, OUR_WIN, Article(id="fixed", title=RIVAL_WINS[0])])
    correct_tone(store, "fixed", "negative")
    path, shipped = labelled_file(tmp_path, RIVAL_WINS[1:]), tones_in(store)
    assert shipped == {"unseen": "positive", "ours": "positive", "fixed": "negative"}

    report = tingchao("tone", "train", path).stdout
    assert "News: 12 labelled articles" in report
    before, after = map(float, re.findall(r"(?:shipped|held out) +(\d\.\d+)", report))
    assert before < 0.5 < after
    assert tones_in(store) == shipped

    assert "rebuilt 3 articles" in tingchao("tone", "train", path, "--switch").stdout
    own = shipped | {"unseen": "negative"}
    assert tones_in(store) == own
    name = status_of(store).tone_model
    tingchao("rebuild")
    tingchao("backup", str(tmp_path / "saved"))
    assert tones_in(store) == own

    tingchao("tone", "reset")
    assert tones_in(store) == shipped
    assert not SharedValue(store, f"tone-model-{name}").read()

    tingchao("restore", str(tmp_path / "saved"), "--replace")
    write_articles(store, [UNSEEN.model_copy(update={"id": "later"})])
    assert tones_in(store) == own | {"later": "negative"}
    assert f"your own ({name})" in tingchao("status").stdout


def test_training_says_what_is_wrong_with_its_labels(tingchao, tmp_path):
    def failure(*arguments):
        return str(tingchao("tone", "train", *arguments).exception)

    assert "has 3 and 0" in failure(labelled_file(tmp_path, RIVAL_WINS[:3]))
    assert "--column" in failure(labelled_file(tmp_path, RIVAL_WINS, label="1"))
    path = labelled_file(tmp_path, RIVAL_WINS, header="研判结论")
    assert "--column" in failure(path)
    assert "12 labelled" in tingchao("tone", "train", path, "--column", "研判结论").stdout

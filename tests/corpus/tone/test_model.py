from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.article import Article
from corpus.tone import TONES
from corpus.tone.features import (
    BUCKETS,
    OPENINGS_AT_ONCE,
    READ_CHARS,
    grams_of,
    opening_of,
    presence_in,
)
from corpus.tone.model import SHIPPED_WEIGHTS, ToneModel, genre_of, phrases_behind, shipped_model


@pytest.mark.parametrize(
    ("title", "content", "tone"),
    [
        ("云溪化工厂爆炸致三人死亡", "事故原因正在调查，企业负责人已被控制。", "negative"),
        ("青禾乳业涉嫌造假被罚", "", "negative"),
        ("青禾乳業涉嫌詐騙 負責人被捕", "", "negative"),
        ("云溪市政府召开常务会议", "会议审议了有关文件。", "neutral"),
        ("北岭队首次夺冠 创造历史最好成绩", "", "positive"),
        ("", "等了三个小时也没人管，真是气死我了", "negative"),
        ("", "今天和朋友去云溪看花，太开心啦", "positive"),
        ("", "该线路全长十二公里，共设九座车站。", "neutral"),
        ("", "😡😡😡", "negative"),
        ("", "👍🎉", "positive"),
        ("", "！！！！", "neutral"),
        ("Yunxi opens a bridge", "It's 300 metres long! Isn’t it?", "neutral"),
    ],
)
def test_the_shipped_model_gets_plain_cases_right(title, content, tone):
    assert shipped_model().guess(Article(title=title, content=content)) == tone


@pytest.mark.parametrize(
    ("post", "is_negative"),
    [
        ("这家店的服务一点也不热情", True),
        ("這裡的店員不親切", True),
        ("这次旅行毫无乐趣", True),
        ("再也不用害怕停电了", False),
        ("新来的师傅没让人失望", False),
        ("住了三天没有不满意的地方", False),
        ("不仅迟到还骂人，太气人了", True),
        ("没想到这么开心", False),
    ],
)
def test_a_denied_feeling_is_not_taken_for_the_feeling(post, is_negative):
    assert (shipped_model().guess(Article(content=post)) == "negative") == is_negative


def test_denied_good_news_is_bad_news():
    assert shipped_model().guess(Article(title="青禾乳业业绩明显改善")) == "positive"
    assert shipped_model().guess(Article(title="青禾乳业业绩未见改善")) == "negative"


COMPLAINT = "等了一上午也没轮到我，真是受够了，烦死了"
BULLETIN = "云溪市政府召开常务会议"


@pytest.mark.parametrize(
    ("title", "content", "genre"),
    [
        (COMPLAINT, COMPLAINT, "posts"),
        (f"{COMPLAINT[:12]}...", COMPLAINT, "posts"),
        (f"{COMPLAINT} [图片]", f"[怒]{COMPLAINT}", "posts"),
        (COMPLAINT * 30, COMPLAINT * 30, "posts"),
        ("😡😡", "😡😡", "posts"),
        ("读者来信", COMPLAINT, "news"),
        (COMPLAINT, "", "news"),
        (BULLETIN, BULLETIN, "news"),
        (BULLETIN, f"{BULLETIN}，审议了有关文件。", "news"),
    ],
)
def test_a_post_that_has_its_own_text_for_a_title_is_read_as_a_post(title, content, genre):
    model, article = shipped_model(), Article(title=title, content=content)
    assert genre_of(model.as_read(article)) == genre
    if genre == "posts":
        post = Article(content=content)
        assert model.guess(article) == model.guess(post) == "negative"
        assert phrases_behind(model, article) == phrases_behind(model, post)


def test_a_stored_model_without_twins_reads_as_it_was_trained():
    without_twins = {
        genre: replace(classifier, weights=classifier.weights[:BUCKETS])
        for genre, classifier in shipped_model().classifiers.items()
    }
    model = ToneModel.from_bytes(ToneModel(without_twins).to_bytes())
    assert model.guess(Article(title="青禾乳业业绩未见改善")) == "positive"
    assert model.as_read(Article(title=COMPLAINT, content=COMPLAINT)).title == COMPLAINT


def test_the_shipped_weights_are_small_and_only_numbers():
    packed = SHIPPED_WEIGHTS.read_bytes()
    assert len(packed) <= 10_000_000
    with SHIPPED_WEIGHTS.open("rb") as file, np.load(file) as archive:
        assert {array.dtype for array in archive.values()} == {np.dtype(np.float16)}


def test_a_model_comes_back_from_its_bytes():
    again = ToneModel.from_bytes(shipped_model().to_bytes())
    for genre, classifier in shipped_model().classifiers.items():
        assert np.array_equal(again.classifiers[genre].weights, classifier.weights)
        assert np.array_equal(again.classifiers[genre].bias, classifier.bias)


texts = st.text("云溪停水爆炸成功Ａa1 ，!\n😡\u200b", max_size=30)


@given(texts, texts)
def test_features_are_those_of_a_plain_loop(title, content):
    opening = opening_of(Article(title=title, content=content + "。"))
    expected = {}
    for start in reversed(range(len(opening.text))):
        for bucket in grams_of(opening.text[start : start + 2]).buckets[-1:]:
            expected[bucket] = 3 if start < opening.title_length else 1
        for bucket in grams_of(opening.text[start]).buckets:
            expected[bucket] = 3 if start < opening.title_length else 1
    assert list(zip(*presence_in(opening), strict=True)) == sorted(expected.items())


@given(texts, texts)
def test_phrases_are_the_articles_own_characters(title, content):
    article = Article(title=title, content=content + "。")
    for phrase in phrases_behind(shipped_model(), article):
        assert phrase in article.title or phrase in article.content


def test_phrases_name_what_drove_the_guess():
    article = Article(
        title="雲溪市一家工廠的負責人因詐騙被捕", content="記者週二從有關方面得知此事。"
    )
    assert "詐騙" in phrases_behind(shipped_model(), article)[0]


def test_only_the_opening_is_read():
    opening = "会议审议了有关文件。" * (READ_CHARS // 10)
    article = Article(title="云溪市召开会议", content="\n" * 999 + opening + "爆炸死亡" * 999)
    assert opening_of(article).text == f"云溪市召开会议\n{opening}"


_TEXTS = st.text("死亡夺冠会议好烦不😡a1 !\n", max_size=8)


@given(st.lists(st.tuples(_TEXTS, _TEXTS), min_size=1, max_size=6))
def test_guessing_many_at_once_gives_each_its_own_best_score(texts):
    articles = [Article(title=title, content=f"{body}。") for title, body in texts]
    model, expected = shipped_model(), []
    for article in map(model.as_read, articles):
        classifier, opening = model.classifiers[genre_of(article)], opening_of(article)
        best = TONES[classifier.scores(classifier.features(opening)).argmax()]
        expected.append(best if opening.is_legible else "neutral")
    assert model.guesses(articles * OPENINGS_AT_ONCE) == expected * OPENINGS_AT_ONCE

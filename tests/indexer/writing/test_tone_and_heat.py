"""Tone and heat as the writer stores them."""

import pytest

from corpus.document import StoredArticle
from indexer.files import Notice, ReadOptions, read_articles

ACCIDENT = {"id": "a", "title": "云溪化工厂爆炸致三人死亡"}


def stored(store, article_id):
    documents = store.engine.get(store.index("articles"), [article_id])
    return StoredArticle.from_document(documents[article_id])


def test_a_supplied_tone_wins_over_the_model_and_keeps_its_column(client, store):
    client.post("/api/articles", json=[ACCIDENT, ACCIDENT | {"id": "b", "tone": "neutral"}])
    guessed, supplied = stored(store, "a"), stored(store, "b")
    assert (guessed.tone, guessed.tone_by) == ("negative", "model")
    assert (supplied.tone, supplied.tone_by) == ("neutral", "supplied")
    assert supplied.article.extra == {"tone": "neutral"}


def test_counts_are_stored_as_numbers(client, store):
    client.post("/api/articles", json=[ACCIDENT | {"转发数": "1.2万", "likes": 3, "评论数": ""}])
    article = stored(store, "a")
    assert (article.reposts, article.comments, article.likes) == (12_000, None, 3)
    assert store.engine.count(store.index("articles"), {"term": {"engagement": 12_003}}) == 1


def test_a_document_of_format_1_has_no_tone():
    old = StoredArticle.from_document(ACCIDENT | {"story": 1, "simhash": "0" * 16})
    assert (old.tone, old.tone_by, old.views, old.engagement) == (None, None, None, 0)


@pytest.mark.parametrize("columns", [{}, {"tone": "positive", "likes": "7"}])
def test_an_article_that_was_read_and_is_sent_back_is_unchanged(client, columns):
    client.post("/api/articles", json=[ACCIDENT | columns])
    read = client.get("/api/articles/a").json()
    assert read["tone"] == columns.get("tone", "negative")
    assert client.post("/api/articles", json=[read]).json()["unchanged"] == 1


def read(tmp_path, table):
    (tmp_path / "in.csv").write_text(table, encoding="utf-8")
    return list(read_articles([tmp_path / "in.csv"], ReadOptions()))


def test_a_cell_that_is_no_tone_is_noted_once_and_an_empty_one_never(tmp_path):
    items = read(tmp_path, "标题,情感\n甲,负面\n乙,\n丙,-1\n丁,0\n")
    (notice,) = (item for item in items if isinstance(item, Notice) and "tone" in item.message)
    assert (notice.place.line, "'-1' in '情感'" in notice.message) == (4, True)


def test_an_export_gives_back_only_a_tone_that_a_person_wrote_in_it(tmp_path):
    rows = [f"a,甲,{'a' * 16},负面,模型判断", f"b,乙,{'a' * 16},正面,", f"c,丙,{'a' * 16},,"]
    items = read(tmp_path, "\n".join(["id,标题,故事ID,倾向,倾向来源", *rows]))
    assert [item.extra for item in items if not isinstance(item, Notice)] == [
        {},
        {"倾向": "正面"},
        {},
    ]

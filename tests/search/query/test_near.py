import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.paging.highlight import Highlighter, Marked
from tests.searching import prose


def test_the_snippet_shows_the_pair_and_not_the_first_keyword():
    body = f"云溪水务成立。{prose(1, 300)}云溪水务因排污被处罚。{prose(2, 300)}另有处罚。"
    marked = Highlighter("云溪水务 NEAR/10 (处罚|约谈)").article(Article(content=body))
    assert "<mark>云溪水务</mark>因排污被<mark>处罚</mark>" in marked.snippet.html()
    assert len(marked.body.marks) == 2


@pytest.mark.parametrize("between", [0, 100, 134, 137, 400])
def test_a_snippet_holds_both_ends_of_a_wide_pair(between):
    body = f"{prose(1, 200)}云溪{prose(2, between)}停水{prose(3, 200)}"
    snippet = Highlighter("停水 NEAR/500 云溪").snippet(body)
    assert [snippet.text[start:end] for start, end in snippet.marks] == ["云溪", "停水"]
    assert len(snippet.text) <= 143


def test_marks_survive_paragraphs_and_html():
    marked = Highlighter("AI芯片 <b>").body("  新款 AI\n\n芯片 <b> &amp; \n")
    assert [each.html() for each in marked.paragraphs()] == [
        "新款 <mark>AI</mark>",
        "<mark>芯片</mark> <mark>&lt;b&gt;</mark> &amp;amp;",
    ]
    assert Marked.from_html(marked.html()) == marked


def test_what_the_engine_cannot_expand_is_explained_and_never_cut_short(store, client):
    followers = "".join(f"涨{chr(0x20000 + number)}" for number in range(40_000))
    write_articles(store, [Article(content=f"{followers}云溪")])
    answer = client.get("/api/search", params={"q": "云溪 NEAR/5 涨"})
    assert (answer.status_code, answer.json()["code"]) == (400, "too_broad")
    page = client.get("/search", params={"q": "云溪 NEAR/5 涨"}).text
    assert "单字请改写成词" in page
    assert "Beside NEAR" not in page

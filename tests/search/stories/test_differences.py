from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.stories.differences import compared
from tests.searching import NOON, prose
from workbench.pages.story import stretches

TEXT = st.text("云溪停水ab1，。\n ", max_size=60)


def changes(passages):
    return [(each.change, each.text) for each in passages if each.change != "same"]


@given(TEXT, TEXT)
def test_the_passages_add_up_to_both_texts(earlier, later):
    passages = compared(earlier, later)
    assert "".join(each.text for each in passages if each.change != "removed") == later
    restored = "".join(each.text for each in passages if each.change != "added")
    assert "".join(restored.split()) == "".join(earlier.split())


def test_a_changed_figure_is_marked_whole_and_alone():
    passages = compared(
        "城东停水。预计12小时后恢复供水。", "城东停水。预计18小时后恢复供水。（完）"
    )
    assert changes(passages) == [("removed", "12"), ("added", "18"), ("added", "（完）")]


def test_script_width_and_spacing_are_no_change():
    assert changes(compared("云溪恢复供水，共3区。", "雲溪恢復供水, 共３區。")) == []


def test_the_api_names_the_first_publisher_and_what_a_copy_added(client, store):
    text, later = prose("water", 200) + "。", NOON + timedelta(hours=3)
    copy = Article(id="b", content=text + "责任编辑小林", source="临浦晚报", published_at=later)
    first = Article(id="a", content=text, source="云溪日报", published_at=NOON)
    write_articles(store, [copy, first])

    spread = client.get("/api/articles/b/spread").json()
    assert (spread["articles"], spread["earliest"]["source"]) == (2, "云溪日报")
    assert spread["first_copy_at"] == spread["last_copy_at"] == "2025-03-01T15:00:00+08:00"
    assert client.get("/api/articles/b/differences").json()["content"] == [
        {"change": "same", "text": text},
        {"change": "added", "text": "责任编辑小林"},
    ]


def test_collapsing_loses_no_text_and_leaves_the_surroundings_of_each_change():
    text = "。".join(prose(n, 30) for n in range(12))
    later = text.replace(text[180:183], "云溪市")
    before, after = stretches(compared(text, later))
    assert [(each.change, each.text) for each in before.change][1] == ("added", "云溪市")
    assert (before.collapsed, before.closing) == (later[:150], later[150:180])
    assert (after.opening, after.collapsed) == (later[183:213], later[213:])

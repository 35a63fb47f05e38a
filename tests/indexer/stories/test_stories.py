"""Stories in the index, as articles come, change and go."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpus.reprints.grouping import MAX_BAND_HOLDERS, MAX_WITNESSES, Decisions, group
from corpus.reprints.sketch import sketch_of
from corpus.text.words import segmenter_for
from engine.store import Store
from indexer.stories import neighbourhood
from indexer.stories.filing import band_words
from indexer.stories.lookups import story_of
from indexer.writing.prepared import prepare_all, with_verdicts
from indexer.writing.write_queue import Write
from indexer.writing.writer import delete_article, write_articles, write_together
from tests.reprinting import article, copies, drifting, prose
from tests.stored import documents_in, stories_in


def ids_of(articles):
    return sorted(each.id for each in articles)


def grouped_at_once(articles):
    return sorted(map(ids_of, group(map(sketch_of, articles), Decisions())))


def test_awkward_texts_are_imported(store):
    texts = ["哈" * 400, "！！！！", "😀😀😀", "#", "//@", "a", prose("long", 300_000)]
    write_articles(store, [article(str(n), text) for n, text in enumerate(texts)])
    assert len(stories_in(store)) == len(texts)


def test_a_story_keeps_its_id_as_earlier_and_later_copies_arrive(store):
    first, second, third = copies("a", 3)
    write_articles(store, [second])
    story = story_of(store, "a1")
    write_articles(store, [third])
    write_articles(store, [first])
    assert {story_of(store, each) for each in ("a0", "a1", "a2")} == {story}


@pytest.mark.parametrize(("seed", "shards"), [(1, 1), pytest.param(2, 3, marks=pytest.mark.slow)])
def test_any_history_of_writes_gives_the_stories_of_one_clean_run(new_store, seed, shards):
    store, chance = new_store(shards), random.Random(seed)
    texts = [*drifting("d", 14), *drifting("e", 8), *copies("a", 4), *copies("b", 3)]
    present = {}
    for _ in range(14):
        if present and chance.random() < 0.3:
            delete_article(store, present.pop(chance.choice(sorted(present))).id)
        else:
            batch = [
                text.model_copy(update={"id": str(chance.randrange(25))})
                for text in chance.sample(texts, 5)
            ]
            write_articles(store, batch)
            present |= {each.id: each for each in batch}
        assert stories_in(store) == grouped_at_once(present.values())


def test_placing_asks_the_rule_nothing_that_a_worker_has_answered(store, monkeypatch):
    notices = [article(f"n{n}", prose("footer"), n, title=prose(n, 12)) for n in range(3)]
    articles = [*drifting("d", 14), *notices][::-1]
    sent = pickle.dumps(with_verdicts(prepare_all(articles, segmenter_for(()))))
    monkeypatch.delattr(neighbourhood, "is_reprint")
    write_together(store, [Write(pickle.loads(sent), ())])
    assert stories_in(store) == grouped_at_once(articles)
    assert len(notices) < len(stories_in(store)) < len(articles)


def test_two_writers_at_once_leave_one_story(store):
    articles = copies("a", 8)
    write_articles(store, [article("other", prose("other"))])
    writers = [Store(store.engine, store.prefix) for _ in articles]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda writer, each: write_articles(writer, [each]), writers, articles))
    assert stories_in(store) == [ids_of(articles), ["other"]]


def test_an_id_used_again_for_other_news_does_not_rejoin_its_old_story(store):
    write_articles(store, copies("a", 3))
    write_articles(store, [article("a0", prose("edited"))])
    assert stories_in(store) == [["a0"], ["a1", "a2"]]
    delete_article(store, "a0")
    write_articles(store, [article("a0", prose("added again"))])
    assert stories_in(store) == [["a0"], ["a1", "a2"]]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_batch_of_a_flood_reads_and_rewrites_only_the_witnesses(store, monkeypatch, step):
    flood = copies("a", 600)[::step]
    write_articles(store, flood[:200])
    write_articles(store, flood[200:400])
    read, scan = [], store.engine.scan
    with monkeypatch.context() as patch:
        patch.setattr(
            store.engine, "scan", lambda *a, **k: (read.append(h) or h for h in scan(*a, **k))
        )
        write_articles(store, flood[400:])
    turns = [document["turn"] for document in documents_in(store, "articles").values()]
    assert stories_in(store) == [ids_of(flood)]
    assert MAX_WITNESSES <= len(read) <= 4 * MAX_WITNESSES
    assert turns.count(max(turns)) <= 200 + MAX_WITNESSES


def test_a_flood_outlives_its_witnesses(store):
    *flood, latest = copies("a", 3 * MAX_WITNESSES)
    write_articles(store, flood)
    rewritten = [article(each.id, prose(each.id)) for each in flood[:MAX_WITNESSES]]
    write_articles(store, rewritten)
    write_articles(store, [latest])
    assert stories_in(store) == grouped_at_once([*rewritten, *flood[MAX_WITNESSES:], latest])
    assert len(stories_in(store)) == MAX_WITNESSES + 1


def test_a_common_footer_neither_merges_articles_nor_hides_their_copies(store):
    def with_footer(name, n):
        return article(f"{name}{n}", prose("footer"), n, title=prose(n, 12))

    originals = [with_footer("a", n) for n in range(2 * MAX_BAND_HOLDERS)]
    write_articles(store, originals[:100])
    write_articles(store, originals[100:])
    write_articles(store, [with_footer("b", 120)])
    assert [story for story in stories_in(store) if len(story) > 1] == [["a120", "b120"]]
    band = {"terms": {"bands": band_words(sketch_of(originals[0]).bands[:1])}}
    assert store.engine.count(store.index("articles"), band) == MAX_BAND_HOLDERS

import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from corpus.article import Article
from corpus.errors import InputError, OverLimit
from engine import builds
from engine.dictionary import user_words
from engine.errors import EngineError, IncompatibleData
from engine.lease import LeaseUnavailable
from engine.state import SharedValue
from indexer.stories.decisions import merge_stories, split_article
from indexer.upkeep import rebuild as rebuilding
from indexer.upkeep.dictionary_file import MAX_BYTES, read_dictionary
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.status import status_of
from indexer.writing.writer import delete_article, write_articles
from search.paging.results import search_page
from search.query.criteria import Search
from search.service import Service
from tests.fault_proxy import DROP, FaultProxy
from tests.searching import ids_of, story
from tests.stored import articles_in, documents_in, indexes_of, mark_as, stories_in
from tingchao.cli import app

pytestmark = pytest.mark.slow

STORIES = [["a-0", "a-1", "a-2"], ["b-0", "b-1"], ["c-0"], ["d-0"]]


@pytest.fixture
def store(store):
    write_articles(store, [*story("a", 3), *story("b", 2), *story("c"), *story("d")])
    return store


def in_turn(*steps):
    """A progress callback that takes one step after each copied batch."""
    remaining = iter(steps)
    return lambda _: next(remaining, lambda: None)()


def test_text_that_was_stored_uncleaned_is_found_however_accents_are_typed(store):
    as_stored = {"content": "Cafe\u0301门口停\x08水", "source": "Re\u0301seau"}
    write_articles(store, [Article(id="old", title="通知").model_copy(update=as_stored)])
    service = Service(store)
    assert ids_of(service, q="停水 café") == set()

    rebuild(store)

    service = Service(store)
    for query in ("停水 café", "cafe\u0301", '"CAFE\u0301门口"', "来源:re\u0301seau"):
        assert ids_of(service, q=query) == {"old"}
    assert ids_of(service, source=["Re\u0301seau"]) == {"old"}


def test_articles_stay_and_open_cursors_outlive_the_swap(store, monkeypatch):
    service, before, old = Service(store), articles_in(store), store.live("articles").name
    first = search_page(service, Search(q="云溪"), 2)

    assert rebuild(store) == 7

    assert store.live("articles").name != old
    assert (articles_in(store), stories_in(store)) == (before, STORIES)
    assert status_of(store).retired == [old]
    second = search_page(service, Search(q="云溪"), 2, first.next_cursor)
    assert sorted(hit.id[0] for hit in first.hits + second.hits) == ["a", "b", "c", "d"]

    later = builds.time.time() + builds.RETIREMENT + 1
    monkeypatch.setattr(builds.time, "time", lambda: later)
    assert status_of(store).retired == []
    assert store.versions("articles") == [store.live("articles").name]
    assert ids_of(service, q="云溪") == set(before)


@pytest.mark.parametrize("few_changes", [0, 500], ids=["beside writers", "under the lease"])
def test_changes_made_during_a_rebuild_are_kept(store, monkeypatch, few_changes):
    monkeypatch.setattr(rebuilding, "_FEW_CHANGES", few_changes)
    service, expected = Service(store), {}

    def meanwhile():
        assert len(ids_of(service, q="云溪")) == 7
        delete_article(store, "b-1")
        delete_article(store, "d-0")
        edited = Article(id="d-0", title="删除之后重写的另一篇")
        write_articles(store, [*story("a", 4), *story("e", 2), edited])
        delete_article(store, "e-1")
        split_article(store, "a-1")
        merge_stories(store, "b-0", "c-0")
        expected.update(articles_in(store))

    rebuild(store, on_progress=in_turn(meanwhile))

    assert articles_in(store) == expected
    assert stories_in(store) == [["a-0", "a-2", "a-3"], ["a-1"], ["b-0", "c-0"], ["d-0"], ["e-0"]]
    assert ids_of(service) == set(expected)
    assert documents_in(store, "deletions") == {}


def test_a_failed_build_is_dropped_and_the_old_index_stays_live(store):
    old = store.live("articles")

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuild(store, ["云溪江"], in_turn(interrupt))
    assert (store.live("articles"), store.versions("articles")) == (old, [old.name])


def test_a_swap_whose_answer_is_lost_loses_no_articles(store, engine_url):
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = lambda r: proxy.forward(r) and DROP if r.path == "/_aliases" else None
        with pytest.raises(EngineError):
            rebuild(proxy.store(store))
    assert status_of(store).building == []
    assert stories_in(store) == STORIES


def test_a_killed_build_is_dropped_later_and_strangers_are_not(store, engine_url):
    old, stranger = store.live("articles").name, store.create_version("articles")
    script = """if True:
        import os, signal, engine.lease
        engine.lease.LIFETIME = 1
        from indexer.upkeep.rebuild import rebuild
        from tingchao.wiring import Settings, open_store
        rebuild(open_store(Settings()), None, lambda _: os.kill(os.getpid(), signal.SIGKILL))
    """
    environment = os.environ | {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == -9
    assert store.live("articles").name == old
    assert len(store.versions("articles")) == 3

    rebuild(store)
    assert store.versions("articles") == [old, stranger, store.live("articles").name]
    assert stories_in(store) == STORIES


def test_a_build_that_dies_as_its_index_appears_is_dropped_later(store, engine_url):
    with FaultProxy(engine_url) as proxy:

        def die_after_creating(request):
            if request.method == "PUT" and request.path.endswith("-articles-000001"):
                proxy.forward(request)
                proxy.intercept = lambda _: DROP
                return DROP
            return None

        proxy.intercept = die_after_creating
        with pytest.raises(EngineError):
            rebuild(proxy.store(store))
    assert len(store.versions("articles")) == 2
    SharedValue(store, "rebuild-lease").update(lambda lease: lease | {"expires": 0})

    assert status_of(store).building == []
    assert store.versions("articles") == [store.live("articles").name]


def test_one_rebuild_runs_at_a_time(store, monkeypatch):
    monkeypatch.setattr(builds, "_PATIENCE", 0)

    def meanwhile():
        with pytest.raises(LeaseUnavailable):
            rebuild(store)
        assert len(status_of(store).building) == 1

    rebuild(store, on_progress=in_turn(meanwhile))
    assert stories_in(store) == STORIES


def test_an_older_rule_is_brought_up_to_date_and_a_newer_format_is_refused_untouched(store):
    mark_as(store, "articles", fingerprints=0)
    assert status_of(store).needs_rebuild
    rebuild(store)
    assert not status_of(store).needs_rebuild
    assert write_articles(store, story("e")) == {"new": 1}

    mark_as(store, "articles", format=999)
    before = indexes_of(store), documents_in(store, "state")
    with pytest.raises(IncompatibleData, match="newer release"):
        rebuild(store, ["云溪江"])
    assert (indexes_of(store), documents_in(store, "state")) == before


def test_the_command_applies_a_dictionary_that_later_rebuilds_keep(store, engine_url, tmp_path):
    def tingchao(*arguments):
        environment = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
        return CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False).stdout

    def cut_whole():
        return store.engine.count(store.index("articles"), {"term": {"text_words": "禾满仓餐饮"}})

    write_articles(store, [Article(title="约谈禾满仓餐饮负责人")])
    assert cut_whole() == 0
    (tmp_path / "words.txt").write_text("禾满仓餐饮 10 nt\n", "utf-8")
    assert "8 articles with 1 user words" in tingchao(
        "rebuild", f"--dictionary={tmp_path}/words.txt"
    )
    assert cut_whole() == 1

    tingchao("rebuild")
    assert user_words(store, store.live("articles")) == ("禾满仓餐饮",)
    status = json.loads(tingchao("status", "--json"))
    assert (status["articles"], status["stories"], status["dictionary_words"]) == (8, 5, 1)
    assert store.engine.version in tingchao("status")


def test_status_creates_nothing(new_store):
    empty = new_store()
    assert status_of(empty).articles == 0
    assert indexes_of(empty) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_dictionary_is_read_with_or_without_jiebas_columns(tmp_path, encoding):
    lines = (
        "云溪水务\r\n\r\n 星驰汽车 300 nt \r\n固态电池\t5\r\n望潮大道 ns\r\nC++ 3\r\n人工智能,8,n"
    )
    (tmp_path / "words").write_bytes(lines.encode(encoding))
    words = ["云溪水务", "星驰汽车", "固态电池", "望潮大道", "C++", "人工智能"]
    assert read_dictionary(tmp_path / "words") == words


@pytest.mark.parametrize("line", ["云溪 水务", "云溪、水务", "Hong kong", "云溪 n 3"])
def test_a_dictionary_line_that_is_not_one_word_is_named(tmp_path, line):
    (tmp_path / "words").write_text(f"星驰汽车\n{line}\n", "utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_dictionary(tmp_path / "words")


def test_a_dictionary_over_the_limit_is_refused(tmp_path):
    (tmp_path / "words").write_bytes(b"a\n" * MAX_BYTES)
    with pytest.raises(OverLimit, match="5 MB"):
        read_dictionary(tmp_path / "words")

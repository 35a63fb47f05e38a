"""The import pipeline on the real engine, with faults injected between the two."""

import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import psutil
import pytest

from corpus.article import Article
from engine import lease
from engine.clock import WriteClock
from engine.errors import DiskFull, EngineUnavailable
from engine.state import SharedValue
from indexer.stories import lookups
from indexer.stories.lookups import count_stories
from indexer.writing import batches, importer
from indexer.writing.batches import prepared_batches
from indexer.writing.importer import import_articles
from tests.fault_proxy import DROP, FaultProxy, Request, Response

pytestmark = pytest.mark.slow


def reprinted_articles(number):
    """Five in six are of their own text; the rest reprint an earlier one with a credit added."""
    chance, articles = random.Random(4), []
    for position in range(number):
        body = "".join(chr(chance.randrange(0x4E00, 0x5600)) for _ in range(60))
        if position % 6 == 5:
            body = chance.choice(articles).content[:60] + "（转载）"
        articles.append(Article(id=f"a{position}", content=body))
    return articles


BATCH_ARTICLES = 200
COMMAND = f"""if True:
    import indexer.writing.batches, tingchao.cli
    indexer.writing.batches.BATCH_ARTICLES = {BATCH_ARTICLES}
    tingchao.cli.main()
"""
FEW = reprinted_articles(60)
MANY = reprinted_articles(2 * BATCH_ARTICLES + 200)


def stored_stories(store):
    stories = {}
    for hit in store.engine.scan(store.index("articles"), {"_source": ["story"]}):
        stories.setdefault(hit["_source"]["story"], []).append(hit["_id"])
    return sorted(map(sorted, stories.values()))


def true_stories(articles):
    stories = {}
    for article in articles:
        stories.setdefault(article.content[:60], []).append(article.id)
    return sorted(map(sorted, stories.values()))


def writes_articles(request):
    return request.path == "/_bulk" and b"-articles-" in request.body.partition(b"\n")[0]


def on_bulk(number, fault):
    """An intercept that hands the bulk request with this number, from 1, to `fault`."""
    numbers = count(1)
    return lambda request: (
        fault(request) if writes_articles(request) and next(numbers) == number else None
    )


def on_second_batch(proxy, fault):
    """An intercept that hands one bulk request of that batch to `fault`, and drops the others."""
    numbers = count()

    def intercept(request):
        refreshed = (each.path for each in proxy.requests if each.path.endswith("/_refresh"))
        if writes_articles(request) and any("-articles-" in path for path in refreshed):
            return DROP if next(numbers) else fault(request)
        return None

    return intercept


@pytest.fixture
def proxy(engine_url):
    with FaultProxy(engine_url) as proxy:
        yield proxy


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ARTICLES", 20)


@pytest.fixture
def start_import(tmp_path, store, proxy):
    path, started = tmp_path / "news.jsonl", []
    path.write_text("\n".join(each.model_dump_json() for each in MANY), encoding="utf-8")

    def start():
        process = psutil.Popen(
            [sys.executable, "-c", COMMAND, "index", str(path)],
            env=os.environ | {"TINGCHAO_ES_URL": proxy.url, "TINGCHAO_INDEX": store.prefix},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            # A shell ignores Ctrl-C for its background jobs, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()


def test_an_import_from_a_thread_counts_its_outcomes(store, small_batches, monkeypatch):
    monkeypatch.setattr(lookups, "_STORIES_A_REQUEST", 25)
    edited, progress = Article(id="a0", author="小舟", content=FEW[0].content), []
    with ThreadPoolExecutor() as thread:
        summary = thread.submit(import_articles, store, [*FEW, FEW[1], edited], progress.append)
    assert summary.result() == importer.ImportSummary(new=60, updated=1, unchanged=1, stories=50)
    assert [each.imported for each in progress] == [20, 40, 60, 62]
    assert stored_stories(store) == true_stories(FEW)

    monkeypatch.setattr(lookups, "_COUNTED_EXACTLY", 10)
    assert count_stories(store) == (50, False)


def test_workers_rehearse_once_the_index_is_large(store, small_batches, monkeypatch):
    monkeypatch.setattr(importer, "ARTICLES_FOR_WORKERS_TO_REHEARSE", 20)
    articles, rehearsed = reprinted_articles(160), []

    def write_batch(store, write, identities, real=importer.write_batch):
        rehearsed.append(bool(write.rehearsal))
        return real(store, write, identities)

    monkeypatch.setattr(importer, "write_batch", write_batch)
    import_articles(store, articles, workers=3)
    assert not rehearsed[0]
    assert all(rehearsed[4:])
    assert stored_stories(store) == true_stories(articles)


def test_only_a_few_batches_are_read_ahead_of_an_endless_input(small_batches):
    taken = count()
    endless = (Article(id=str(number), title="恢复供水") for number in taken)
    with closing(prepared_batches(endless, (), workers=2)) as prepared:
        ids = [each.id for _ in range(3) for each in next(prepared).articles]
    assert ids == [str(number) for number in range(60)]
    assert next(taken) <= 60 + 3 * 20


def test_long_articles_make_short_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CHARS", 150)
    assert [len(batch) for batch, _ in prepared_batches(FEW[:5], (), workers=1)] == [3, 2]


def test_after_sigkill_in_the_middle_of_a_write_a_rerun_gives_the_same_stories(
    store, proxy, start_import
):
    workers = []

    def write_some_and_kill(request):
        proxy.forward(with_actions(request, slice(100)))
        workers.extend(killed.children())
        killed.kill()
        return DROP

    proxy.intercept = on_second_batch(proxy, write_some_and_kill)
    killed = start_import()
    killed.communicate(timeout=120)  # The pipes close only once the workers have gone too.
    assert killed.returncode == -signal.SIGKILL
    assert workers

    # Rather than wait for the dead holder's lease to expire.
    SharedValue(store, "write-lease").update(lambda held: held | {"expires": 0})
    proxy.intercept = lambda _: None
    output, _ = start_import().communicate(timeout=120)
    written = BATCH_ARTICLES + 100
    assert output.startswith(f"{len(MANY) - written:,} new, 0 updated, {written:,} unchanged, 0 ")
    assert stored_stories(store) == true_stories(MANY)


def test_ctrl_c_stops_cleanly_and_frees_the_lease(store, proxy, start_import):
    proxy.intercept = on_second_batch(
        proxy, lambda _: os.killpg(process.pid, signal.SIGINT) or DROP
    )
    process = start_import()
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 130
    assert errors.splitlines()[-1].startswith("Interrupted.")
    assert "Traceback" not in errors
    with WriteClock(store).hold(patience=0):
        assert store.engine.count(store.index("articles")) == BATCH_ARTICLES


def test_an_import_waits_out_an_engine_restart(store, proxy, small_batches, monkeypatch):
    monkeypatch.setattr(lease, "LIFETIME", 2.0)

    def write_then_restart(request):
        proxy.forward(request)
        proxy.switch_off()
        threading.Timer(1, proxy.switch_on).start()
        return DROP

    proxy.intercept, waits = on_bulk(2, write_then_restart), []
    summary = import_articles(proxy.store(store), FEW, on_wait=waits.append, workers=1)
    assert (summary.new, summary.unchanged, len(waits)) == (60, 0, 1)
    assert stored_stories(store) == true_stories(FEW)


def test_an_engine_that_stays_away_stops_the_import_and_a_rerun_resumes(
    store, proxy, small_batches
):
    with pytest.raises(EngineUnavailable, match="run the same import again to resume"):
        import_articles(
            proxy.store(store), FEW, lambda _: proxy.switch_off(), patience=0.3, workers=1
        )
    summary = import_articles(store, FEW, workers=1)
    assert (summary.new, summary.unchanged) == (40, 20)


def test_only_the_items_refused_as_overloaded_are_sent_again(store, proxy):
    def refuse_every_other(request):
        written = proxy.forward(with_actions(request, slice(0, None, 2))).json()["items"]
        busy = refusal("es_rejected_execution_exception", "queue is full")
        return Response(200, {"errors": True, "items": [x for ok in written for x in (ok, busy)]})

    proxy.intercept = on_bulk(1, refuse_every_other)
    assert import_articles(proxy.store(store), FEW).new == 60
    assert bulk_sizes(proxy) == [60, 30]
    assert stored_stories(store) == true_stories(FEW)


def test_a_full_disk_is_named_and_not_retried(store, proxy):
    full = refusal(
        "cluster_block_exception",
        "blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark, "
        "index has read-only-allow-delete block];",
    )
    proxy.intercept = on_bulk(1, lambda _: Response(200, {"errors": True, "items": [full] * 60}))
    with pytest.raises(DiskFull, match="disk is full"):
        import_articles(proxy.store(store), FEW)
    assert bulk_sizes(proxy) == [60]


def with_actions(request, which):
    lines = request.body.splitlines(keepends=True)
    actions = [head + document for head, document in zip(lines[::2], lines[1::2], strict=True)]
    return Request(request.method, request.target, request.headers, b"".join(actions[which]))


def refusal(kind, reason):
    return {"index": {"status": 429, "error": {"type": kind, "reason": reason}}}


def bulk_sizes(proxy):
    return [each.body.count(b"\n") // 2 for each in proxy.requests if each.path == "/_bulk"]

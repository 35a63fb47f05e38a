"""What the means to undo cost an import: `python -m benchmarks.undoing FILE`."""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.measure import figure, heading, seconds, timed
from benchmarks.workbench import empty, store_named
from corpus.article import Article
from indexer.files import ReadOptions, read_articles
from indexer.history.recording import Recording
from indexer.history.undoing import undo_import
from indexer.writing.importer import import_articles
from indexer.writing.writer import write_articles

_ROUNDS = 2


def compare_imports(articles: Sequence[Article]) -> None:
    edited = [each.model_copy(update={"category": "edited"}) for each in articles]
    works = {"new": articles, "unchanged": articles, "replacing": edited}
    spent: dict[tuple[str, bool], list[float]] = {}
    for is_recorded in (False, True) * _ROUNDS:
        store = empty(store_named("undo"))
        for kind in ("articles", "imports", "replaced"):  # An installation makes them once.
            store.index(kind)
        for name, written in works.items():
            recording = Recording(store, "command") if is_recorded else None
            work = partial(import_articles, store, written, recording=recording)
            spent.setdefault((name, is_recorded), []).append(seconds(work))
    for name in works:
        plain, recorded = min(spent[name, False]), min(spent[name, True])
        ratio = f"{recorded:.1f} s, {recorded / plain:.2f}× that without a record"
        figure(f"import of {len(articles):,} articles, {name}", ratio)
    if recording and recording.id:
        undone = seconds(partial(undo_import, store, recording.id, ""))
        figure("undo of the last", f"{undone:.1f} s, {undone / recorded:.2f}× the import")


def compare_posts() -> None:
    store, numbers = store_named("undo"), count()

    def post(is_recorded: bool) -> None:
        article = Article(title=f"第{next(numbers)}号通报", source="云溪日报")
        write_articles(store, [article], Recording(store, "api") if is_recorded else None)

    plain, recorded = timed(partial(post, False), partial(post, True), runs=100, warm_up=10)
    figure(
        "one article", f"{recorded}, {recorded.median / plain.median:.2f}× that without a record"
    )
    empty(store)


if __name__ == "__main__":
    heading("Imports that can be undone")
    items = read_articles([Path(sys.argv[1])], ReadOptions())
    compare_imports([each for each in items if isinstance(each, Article)])
    compare_posts()

"""Scores the name tagger and the rules for statements: the tables of docs/benchmarks.md."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated

import rjieba
import typer

from benchmarks.name_weights import Sentence, sentences_in
from corpus.article import Article
from corpus.names import KINDS, Kind, Span, shipped_tagger
from corpus.statements import Statement, statements_in_each
from corpus.text.folding import fold
from indexer.files import ReadOptions, read_articles

Data = Annotated[Path, typer.Argument(exists=True, help="Holds names/, affairs/ and news/.")]

_JIEBA_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["nr", "nrt", "nrfg"], "person"),
    "nt": "organisation",
    "ns": "place",
}
_TIMED_ARTICLES = 3_000


def main(data: Data) -> None:
    print("| test | method | precision | recall | F1 |")
    print("| --- " * 5 + "|")
    for name in ("msra", "cluener"):
        sentences = sentences_in(data, f"{name}-test")
        found = list(shipped_tagger().spans_in_each(each.text for each in sentences))
        _report_names(name, "Tingchao", sentences, found, KINDS)
        for kind in KINDS:
            _report_names(f"{name}, {kind}", "Tingchao", sentences, found, [kind])
        by_jieba = [_jieba_spans(each.text) for each in sentences]
        _report_names(name, "rjieba's tags", sentences, by_jieba, KINDS)

    read = read_articles(sorted((data / "news").iterdir()), ReadOptions())
    texts = {each.id: each.content for each in read if isinstance(each, Article)}
    with (data / "affairs" / "statements.jsonl").open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if is_set_aside(row["id"])]
    labels = [row["statements"] for row in rows]
    heard = list(statements_in_each(texts[row["id"]] for row in rows))
    counts = sum(map(agreeing, labels, heard)), sum(map(len, heard)), sum(map(len, labels))
    _report(f"{counts[2]} statements of {len(rows)} articles", "Tingchao", *counts)

    print()
    sample = list(texts.values())[:: len(texts) // _TIMED_ARTICLES][:_TIMED_ARTICLES]
    _report_speed("names", shipped_tagger().spans_in_each, sample)
    _report_speed("statements", statements_in_each, sample)


def is_set_aside(article_id: str) -> bool:
    """The rules were written from the other half of the articles. Keep it so."""
    return hashlib.sha256(article_id.encode()).digest()[0] % 2 == 1


def agreeing(labels: Sequence[dict[str, str]], statements: Sequence[Statement]) -> int:
    """One speaker's name must contain the other, and the text the label's first characters."""
    unused = list(statements)
    for label in labels:
        for each in unused:
            same_speaker = label["speaker"] in each.speaker or each.speaker in label["speaker"]
            if same_speaker and label["start"].strip() in each.text:
                unused.remove(each)
                break
    return len(statements) - len(unused)


def _jieba_spans(text: str) -> list[Span]:
    spans, start = [], 0
    for word, tag in rjieba.tag(fold(text)):
        if tag in _JIEBA_KINDS:
            spans.append(Span(start, start + len(word), _JIEBA_KINDS[tag]))
        start += len(word)
    return spans


def _report_names(
    test: str,
    method: str,
    sentences: Sequence[Sentence],
    found: Sequence[list[Span]],
    kinds: Sequence[Kind],
) -> None:
    guessed, labelled = (
        {(at, span) for at, spans in enumerate(each) for span in spans if span.kind in kinds}
        for each in (found, [sentence.spans for sentence in sentences])
    )
    _report(test, method, len(guessed & labelled), len(guessed), len(labelled))


def _report(test: str, method: str, right: int, guessed: int, labelled: int) -> None:
    scores = right / guessed, right / labelled, 2 * right / (guessed + labelled)
    print(f"| {test} | {method} | " + " | ".join(f"{each:.3f}" for each in scores) + " |")


def _report_speed(work: str, read: Callable[[list[str]], Iterable], texts: list[str]) -> None:
    started = time.process_time()
    found = sum(map(len, read(texts)))
    seconds, characters = time.process_time() - started, sum(map(len, texts))
    print(
        f"{found:,} {work} in {len(texts):,} articles, {characters:,} characters: {seconds:.1f} s"
    )


if __name__ == "__main__":
    typer.run(main)

"""The `tingchao tone` commands, as the terminal sees them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.article import Article
from corpus.columns import spelling_of
from corpus.errors import InputError
from corpus.mentions.adapting import MIN_CORRECTIONS, Adapted
from corpus.tone import Tone
from corpus.tone.fitting import MIN_EXAMPLES, Example, Scores
from corpus.tone.labels import supplied_tone, tone_named
from corpus.tone.model import ToneModel
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.subjects.training import switch_mention_model
from indexer.tones.training import Training
from indexer.upkeep.rebuild import rebuild
from monitoring.changes import changing
from search.stories.tones import ToneView
from tingchao.import_report import ImportReport
from tingchao.progress import progress_bar
from tingchao.terminal import printable

_ORIGINS = {
    "model": "the model's guess",
    "supplied": "supplied with the article",
    "person": "corrected",
    "article": "corrected for this article",
    "story": "corrected for the whole story",
}


def print_tone(explained: ToneView) -> None:
    print(f"{explained.tone} ({_ORIGINS[explained.scope or explained.tone_by]})")
    phrases = printable(", ".join(explained.phrases)) or "no telling phrase"
    print(f"The model guesses {explained.guess}, from: {phrases}")


def examples_in(
    paths: Sequence[Path], options: ReadOptions, column: str | None
) -> Iterator[Example]:
    """The labelled articles. A file without any is an error, since it was named for its labels."""
    with ImportReport(paths, rejects=None, dry_run=True) as report:
        for path in paths:
            tones: Counter[Tone | None] = Counter()
            for item in read_articles([path], options):
                if not isinstance(item, Article):
                    report.add(item)
                    continue
                tone = _label_of(item, column)
                tones[tone] += 1
                if tone:
                    yield Example(item, tone)
            if report.unread_files:
                raise InputError(f"{path} could not be read to its end. Nothing was changed.")
            if tones[None] == tones.total():
                raise InputError(
                    f"No article in {path} has a tone. Name the column with --column, and write "
                    "its cells as negative, neutral or positive, or as 负面, 中性 or 正面."
                )
            counts = (
                f"{count:,} {tone or 'left out for want of a tone'}"
                for tone, count in tones.most_common()
            )
            report.say(f"{path}: {', '.join(counts)}.")


def _label_of(article: Article, column: str | None) -> Tone | None:
    if column is None:
        return supplied_tone(article.extra)
    cells = {spelling_of(name): cell for name, cell in article.extra.items()}
    return tone_named(cells.get(spelling_of(column), ""))


def print_training(training: Training) -> None:
    for genre, result in training.adapted.items():
        print(f"{genre.capitalize()}: {result.examples:,} labelled articles")
        print(f"  {'model':<20}{'accuracy':>10}{'macro-F1':>10}{'F1 of negative':>16}")
        print(_row("shipped", result.before))
        if present := training.in_use.get(genre):
            print(_row("in use", present), " (it may have learnt these articles)")
        print(_row("new, held out", result.after))
        if result.probes:
            print(f"  It changes {result.changed:,} of {result.probes:,} other shipped guesses.")
        if result.after.macro_f1 <= result.before.macro_f1:
            print("  It does no better than the shipped one. More labels may help.")
    for genre, count in training.too_few.items():
        print(f"{genre.capitalize()}: {count} labelled, under {MIN_EXAMPLES}, so left as shipped.")


def print_mention_training(result: Adapted) -> None:
    print(f"Mentions of subjects: {result.corrections:,} corrected")
    if result.corrections < MIN_CORRECTIONS:
        print(f"  That is under {MIN_CORRECTIONS}, so their model is left as it is.")
        return
    print(f"  Right: {result.right_before:,} as shipped, {result.right_after:,} new, held out.")
    print(f"  It changes {result.changed:,} of {result.probes:,} other shipped judgements.")
    if not result.helped:
        print("  It does no better, or changes too many others, so --switch leaves it out.")


def switch_mentions_to(store: Store, adjustment: bytes | None) -> None:
    with changing(store, "mention_model"):
        switch_mention_model(store, adjustment)
    print("Switched the model of mentions. Judging them again raises no alert.")


def _row(name: str, scores: Scores) -> str:
    return (
        f"  {name:<20}{scores.accuracy:>10.3f}{scores.macro_f1:>10.3f}{scores.negative_f1:>16.3f}"
    )


def switch_to(store: Store, model: ToneModel) -> None:
    with (
        changing(store, "tone_model") as change,
        progress_bar("Rebuilding", store.engine.count(store.index("articles"))) as advance,
    ):
        articles = rebuild(store, on_progress=advance, tone_model=model)
        change.count(articles=articles)
    print(f"Switched the model, and rebuilt {articles:,} articles with it.")

"""The shipped mention model on subjects that it has never seen, and what it costs."""

import time
from collections.abc import Callable

import typer

from benchmarks.mentions.data import Data, figures_of, labelled_news, news_in
from corpus.mentions.finding import Finder, Text
from corpus.mentions.model import SHIPPED_WEIGHTS, shipped_model

_TIMED_ARTICLES = 2_000


def main(data: Data) -> None:
    news, model = news_in(data), shipped_model()
    labelled = labelled_news(data, news)
    tests = [each for each in labelled if each.is_for_testing]
    pairs = [(each.article, each.names) for each in tests]
    labels = [each.verdict for each in tests]
    guesses = [(m.role, m.tone, m.risk) if m else (None, None, None) for m in model.judge(pairs)]
    print(
        f"{len(tests):,} mentions of {len({each.names for each in tests})} subjects: "
        f"{sum(tone == 'negative' for _, tone, _ in labels)} negative, and "
        f"{sum(role == 'other' for role, _, _ in labels)} homonyms."
    )
    for name, figure in figures_of(labels, guesses).items():
        print(f"| {name} | {figure:.3f} |")

    print(f"The weights take {len(SHIPPED_WEIGHTS.read_bytes()) / 1e6:.1f} MB.")
    print(f"Judging takes {_cpu_ms(lambda: model.judge(pairs)) / len(pairs):.2f} ms a mention.")
    sample = list(news.values())[:: len(news) // _TIMED_ARTICLES + 1]
    subjects = list(dict.fromkeys(each.names for each in labelled))
    for size in (20, 200):
        finder = Finder(dict(enumerate(subjects[:size])))
        taken = _cpu_ms(lambda finder=finder: [finder.named_in(Text(each)) for each in sample])
        print(f"Looking for {size} subjects takes {taken / len(sample):.2f} ms an article.")


def _cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


if __name__ == "__main__":
    typer.run(main)

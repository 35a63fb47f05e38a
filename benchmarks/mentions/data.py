"""The labelled mentions, split by subject, and how a model scores on them."""

import csv
import gzip
import hashlib
import json
import tomllib
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean
from typing import Annotated, NamedTuple

import typer

from corpus.article import Article
from corpus.mentions import Names, Risk, Role
from corpus.tone import TONES, Tone

Data = Annotated[Path, typer.Argument(exists=True, help="Holds news/ and subjects/.")]
Verdict = tuple[Role | None, Tone | None, Risk | None]

_ONE_TEST_SUBJECT_IN = 5
_MORE_LABELS = Path(__file__).with_name("labels.tsv")
_SENTENCES = Path(__file__).with_name("sentences.toml")
_INVENTED_NAMES = ("澄川", "岚舟", "沐禾集团", "砚泽科技", "栖原", "Velora")
_TELLINGS = 4
_KINDS_OF_RISK = {
    "legal": "信批违规 交易违规 涉嫌非法集资 财务造假 涉嫌违法 涉嫌传销 涉嫌欺诈",
    "finance": "重组失败 评级调整 业绩下滑 资金账户风险 资产负面 提现困难 歇业停业",
    "people": "不能履职 高管负面",
    "quality": "投诉维权 产品违规",
}
_RISK_OF_KIND = {kind: risk for risk, kinds in _KINDS_OF_RISK.items() for kind in kinds.split()}


class Labelled(NamedTuple):
    article: Article
    names: Names
    verdict: Verdict
    is_for_testing: bool = False


def news_in(data: Path) -> dict[str, Article]:
    records = (each for file in sorted((data / "news").iterdir()) for each in _records(file))
    return {each["id"]: _article(each) for each in records}


def labelled_news(data: Path, news: dict[str, Article]) -> list[Labelled]:
    mentions = []
    for file in (data / "subjects" / "labels.tsv", _MORE_LABELS):
        with file.open(encoding="utf-8") as table:
            for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
                digest = int(hashlib.sha1(row["subject"].encode()).hexdigest(), 16)
                verdict = (row["role"], row["tone"], row["risk"] or None)
                is_test = file != _MORE_LABELS and digest % _ONE_TEST_SUBJECT_IN == 0
                mentions.append(Labelled(news[row["id"]], Names(row["subject"]), verdict, is_test))
    return mentions


def public_set(data: Path, name: str) -> Iterator[Labelled]:
    """These give no role."""
    for record in _records(data / "subjects" / f"{name}.jsonl.gz"):
        article = _article(record)
        for each in record["subjects"]:
            verdict = (None, each["tone"], _RISK_OF_KIND.get(each["kind"]))
            yield Labelled(article, Names(each["name"]), verdict)


def invented(news: Sequence[Article]) -> Iterator[Labelled]:
    """Each invented sentence several times, with other names, as a title or amid other news."""
    random = Random(0)
    for label, sentences in tomllib.loads(_SENTENCES.read_text(encoding="utf-8")).items():
        verdict = (None, label, None) if label in TONES else (None, "negative", label)
        for sentence, at in product(sentences.split(), range(_TELLINGS)):
            one, other = random.sample(_INVENTED_NAMES, 2)
            told = sentence.replace("甲", one).replace("乙", other)
            around = random.choice(news)
            lines = around.content.split("。")[:8]
            lines.insert(random.randint(0, len(lines)) if at % 2 else 0, told)
            article = Article(title=around.title if at % 2 else told, content="。".join(lines))
            yield Labelled(article, Names(one), verdict)
            if other in told:
                yield Labelled(article, Names(other), (None, "neutral", None))


def figures_of(labels: Sequence[Verdict], guesses: Sequence[Verdict]) -> dict[str, float]:
    pairs = list(zip(labels, guesses, strict=True))

    def f1(field: int, *values: str) -> float:
        sides = [(label[field] in values, guess[field] in values) for label, guess in pairs]
        return 2 * sum(map(all, sides)) / (sum(map(sum, sides)) or 1)

    risks = [label[2] == guess[2] for label, guess in pairs if label[2] and guess[2]]
    return {
        "F1 of negative": f1(1, "negative"),
        "macro-F1 of the tones": mean(f1(1, tone) for tone in TONES),
        "F1 of about (main or section)": f1(0, "main", "section"),
        "F1 of homonyms": f1(0, "other"),
        "right risk, of the negatives found": mean(risks or [0]),
    }


def _records(file: Path) -> Iterator[dict]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _article(record: dict) -> Article:
    return Article(id=record["id"], title=record["title"] or "", content=record["content"] or "")

"""What subjects cost: an import with them, judging a new one, and a page by one."""

import random
import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.generate import write_records
from benchmarks.measure import comparison, figure, heading, seconds, timed
from benchmarks.workbench import Client, empty, run, service, store_named, without_caches
from corpus.article import Article
from corpus.mentions import ROLES, Names
from engine.backoff import backoff
from engine.connection import Json
from indexer.files import ReadOptions, read_articles
from indexer.subjects.saving import add_subject
from indexer.subjects.verdicts import among

FIRMS = (
    *("华为", "腾讯", "阿里", "百度", "京东", "小米", "联想", "海尔", "格力", "万科"),
    *(
        "比亚迪",
        "特斯拉",
        "苹果",
        "三星",
        "中国移动",
        "中石油",
        "工商银行",
        "国家电网",
        "茅台",
        "伊利",
    ),
)
NEW_NAME = "云溪水务"

_FIELDS = {"id", "title", "content", "source", "published_at"}
_CLAUSE_START = re.compile(r"(?<=[。，])\w{4}")
_LONGEST_JUDGING = 600


def compare_import(articles: Sequence[Article], scratch: Path) -> None:
    records = (each.model_dump(include=_FIELDS) for each in articles)
    file = write_records(scratch / "sample.jsonl", records, len(articles))
    spent, mentions = {False: 0.0, True: 0.0}, 0
    for has_subjects in (False, True, True, False):  # An engine that warms up favours neither.
        store = empty(store_named("subjects"))
        index = store.index("articles")
        subjects = [add_subject(store, Names(each)) for each in FIRMS if has_subjects]
        spent[has_subjects] += seconds(partial(run, store, "index", str(file)))
        if subjects:
            mentions = sum(store.engine.count(index, among(each.id)) for each in subjects)
    plain, ours = (2 * len(articles) / spent[each] for each in (False, True))
    work = f"import of {len(articles):,} articles, with {mentions:,} mentions of {len(FIRMS)} firms"
    comparison(work, f"{ours:,.0f} articles/s", f"no subject: {plain:,.0f}/s", ours / plain)


def report_new_subject(articles: Sequence[Article], scratch: Path) -> None:
    chance, store = random.Random(1), empty(store_named("subjects"))
    records = (_with_the_name(each, chance) for each in articles)
    run(store, "index", str(write_records(scratch / "named.jsonl", records, len(articles))))
    without_caches(store)
    with service(store) as port:
        api, subject = Client(port), dict[str, str]()

        def judge() -> None:
            subject.update(api.post("/api/subjects", {"name": NEW_NAME}))
            for _ in backoff(_LONGEST_JUDGING, longest=0.5):
                if not api.get(f"/api/subjects/{subject['id']}")["pending"]:
                    return
            raise RuntimeError(f"Judging took over {_LONGEST_JUDGING} seconds.")

        spent = seconds(judge)
        judged = store.engine.count(store.index("articles"), among(subject["id"]))
        figure(f"a new subject with {judged:,} matching articles", f"{spent:.1f} s")
        _compare_pages(api, subject["id"], judged)


def _compare_pages(api: Client, subject_id: str, judged: int) -> None:
    if (matches := api.get("/api/search/count", q=NEW_NAME)["articles"]) != judged:
        raise RuntimeError(f"{matches:,} articles hold the name, but {judged:,} were judged.")
    by_keyword, newest, worst = timed(
        partial(api.get, "/api/search", q=NEW_NAME, sort="newest"),
        partial(api.get, "/api/search", subject=subject_id, role=ROLES, sort="newest"),
        partial(api.get, "/api/search", subject=subject_id, sort="risk"),
        runs=60,
        warm_up=60,
    )
    for work, ours in (("page 1 by subject", newest), ("page 1 by subject and risk", worst)):
        comparison(work, ours, f"by keyword: {by_keyword}", ours.median / by_keyword.median)


def _with_the_name(article: Article, chance: random.Random) -> Json:
    """Reprints get it at different places, as edited copies would."""
    content = article.content
    start, end = chance.choice([m.span() for m in _CLAUSE_START.finditer(content)] or [(0, 0)])
    title = chance.choice((NEW_NAME, "", "")) + article.title
    named = {"title": title, "content": content[:start] + NEW_NAME + content[end:]}
    return article.model_dump(include=_FIELDS) | named


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with articles in news/.")],
    articles: Annotated[int, typer.Option(min=1, help="Taken from all over the corpus.")] = 5_000,
) -> None:
    items = read_articles([data / "news"], ReadOptions())
    corpus = [item for item in items if isinstance(item, Article)]
    sample = corpus[:: max(1, len(corpus) // articles)][:articles]
    heading("Subjects")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            compare_import(sample, Path(scratch))
            report_new_subject(sample, Path(scratch))
    finally:
        empty(store_named("subjects"))


if __name__ == "__main__":
    typer.run(main)

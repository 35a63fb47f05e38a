"""Invented news about two firms, and what a plain scan of it says of them."""

import random
from datetime import timedelta

from corpus.article import Article
from corpus.mentions import Names
from corpus.mentions.model import shipped_model
from indexer.subjects.saving import add_subject
from search.subjects.judging import judge_waiting
from tests.searching import NOON, hits_of, prose

WATER = Names("云溪水务", ("清源",), ("正本清源",))
MOTORS = Names("北岭汽车")
HAPPENINGS = (
    "{}发生爆炸事故，造成三人死亡，多人受伤",
    "{}涉嫌违法被立案调查，遭监管部门罚款",
    "{}产品质量问题频发，遭大量用户投诉，宣布召回",
    "{}去年巨额亏损，营收大幅下滑，股价暴跌",
    "{}荣获年度大奖，业绩大增，创历史新高",
    "{}将于下周召开例行会议",
)


def report(seed, happening=HAPPENINGS[0], name=WATER.name, copies=1, **fields):
    """Copies of an article that is mainly about the name."""
    said = happening.format(name)
    content = f"{said}。{name}方面对此作出回应。{prose(seed)}"
    fields = {"title": said, "content": content, "published_at": NOON} | fields
    return [Article(id=f"{seed}-{number}", **fields) for number in range(copies)]


def news(stories=60):
    """Reports, digests, passing mentions and homonyms, some of them naming both firms."""
    chance, articles = random.Random(1), []
    for seed in range(stories):
        name, rival = chance.sample((WATER.name, MOTORS.name), 2)
        happening, filler = chance.choice(HAPPENINGS), f"{prose(seed, 300)}。"
        said = f"{happening.format(name)}。"
        texts = chance.choice(
            (
                {},
                {"content": f"{said}{chance.choice(HAPPENINGS).format(rival)}。{filler}"},
                {"title": f"早报｜第{seed}期", "content": f"{filler}\n{said}{name}已回应。\n"},
                {"title": f"行业观察{seed}", "content": f"{filler}参会的有{name}等单位。"},
                {"title": f"评论{seed}", "content": f"治理须正本清源。{filler}"},
            )
        )
        articles += report(
            seed,
            happening,
            name,
            copies=chance.choice((1, 1, 1, 2, 5)),
            published_at=NOON + timedelta(hours=seed),
            extra={"转发": str(chance.choice((0, 0, 900)))},
            **texts,
        )
    return articles


def judged_subject(store, names=WATER):
    subject = add_subject(store, names)
    judge_waiting(store)
    return subject


def scanned(articles, names):
    """The model's mention in each article that has one, by id."""
    mentions = shipped_model().judge((each, names) for each in articles)
    return {
        article.id: (each.role, each.tone, each.risk, each.evidence.text)
        for article, each in zip(articles, mentions, strict=True)
        if each
    }


def stamped(service, subject):
    """The same, as a search shows it."""
    roles = ("main", "section", "passing", "other")
    hits = hits_of(service, subject=subject.id, role=roles, dedup="off")
    return {
        h.id: (h.mention.role, h.mention.tone, h.mention.risk, h.mention.evidence) for h in hits
    }

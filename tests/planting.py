"""Documents whose stories and simhashes a test chooses, and folding by brute force."""

import random
from datetime import timedelta

import orjson

from corpus.article import Article
from corpus.reprints.fingerprints import segment_terms
from corpus.text.words import segmenter_for
from engine.gateway import put_action
from indexer.writing.prepared import prepare
from search.service import Service
from tests.searching import NOON

WORDS = ("云溪", "停水", "地铁")
# Sums past 2**24 that differ by 1 would tie as 32-bit numbers.
COUNTS = (
    {"likes": "20000001"},
    {},
    {"views": "900"},
    {"likes": "20000000"},
    {},
    {"reposts": "3", "comments": "0"},
    {},
    {"comments": "2", "views": "1.2万"},
    {"likes": "0"},
    {},
    {},
)


def document_of(article):
    return orjson.loads(prepare(article, segmenter_for()).document)


def plant(store, documents):
    """Index documents whose stories and simhashes the test has chosen."""
    index = store.index("articles")
    store.engine.bulk(put_action(index, document["id"], document) for document in documents)
    store.engine.refresh(index)
    return Service(store)


def planted(article, story, simhash):
    chosen = {"story": story, "simhash": f"{simhash:016x}", "segments": segment_terms(simhash)}
    return document_of(article) | chosen


def tangled(store):
    """Few distinct scores and times, so ties abound; simhashes in chains of near neighbours."""
    chance = random.Random(7)
    simhashes = [1, 2**63 + 1, *(chance.getrandbits(64) for _ in range(6))]
    documents = []
    for number in range(120):
        flips = chance.sample(range(64), chance.choice([0, 1, 3, 5, 7, 9, 10]))
        simhashes.append(chance.choice(simhashes[-12:]) ^ sum(1 << bit for bit in flips))
        article = Article(
            id=str(number),
            title=chance.choice(["", *WORDS]),
            content="，".join(chance.choices(WORDS, k=chance.randint(1, 3))),
            source=chance.choice(["云溪日报", "临江晚报"]),
            published_at=chance.choice([None, NOON, NOON + timedelta(days=chance.randint(-2, 2))]),
            extra=COUNTS[number % len(COUNTS)],
        )
        story = 2**63 - 1 - int(chance.paretovariate(0.3)) % 1000
        documents.append(planted(article, story, simhashes[-1]))
    bodies = {document["id"]: document["content"] for document in documents}
    return plant(store, documents), bodies


def folded(ranked, dedup, distance, bodies):
    """Each result's articles, starting with the one that is shown."""
    same = {
        "off": lambda a, b: False,
        "story": lambda a, b: a.story_id == b.story_id,
        "exact": lambda a, b: bodies[a.id] == bodies[b.id],
        "simhash": lambda a, b: (int(a.simhash, 16) ^ int(b.simhash, 16)).bit_count() <= distance,
    }[dedup]
    results = []
    for hit in ranked:
        if kept := next((each for each in results if same(each[0], hit)), None):
            kept.append(hit)
        else:
            results.append([hit])
    return results

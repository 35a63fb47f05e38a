"""Any number of articles, made from the sentences of a real corpus."""

import random
import re
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import orjson

from corpus.article import Article
from engine.connection import Json

REPRINT_SHARE = 0.15
FLOOD_EVERY = 250_000
FLOOD_COPIES = 5_000
FLOOD_WORD = "云溪潮汐"
START = datetime(2024, 1, 1, tzinfo=UTC)

_SENTENCE = re.compile(r"[^。！？\n]{8,200}[。！？]")


def generated(corpus: Sequence[Article], seed: int = 1) -> Iterator[Json]:
    """Lengths, titles and sources follow the corpus. Reprints are edited, and a few posts flood."""
    for number, record in enumerate(_records(corpus, random.Random(seed))):
        moment = START + timedelta(seconds=30 * number)
        yield record | {"id": f"g{seed}-{number}", "published_at": moment}


def write_records(path: Path, records: Iterator[Json], count: int) -> Path:
    """The next `count` of them."""
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in islice(records, count))
    return path


def _records(corpus: Sequence[Article], chance: random.Random) -> Iterator[Json]:
    sentences = sorted({found for each in corpus for found in _SENTENCE.findall(each.content)})
    recent: deque[tuple[str, list[str]]] = deque(maxlen=2_000)
    flood, made = "", 0
    while True:
        model, place = chance.choice(corpus), made % FLOOD_EVERY - FLOOD_EVERY // 5
        if place == 0:
            flood = FLOOD_WORD + "".join(chance.choices(sentences, k=3))
        if 0 <= place < 2 * FLOOD_COPIES and place % 2 == 0:
            title, body = "", [flood, chance.choice(sentences)[:6]]
        elif recent and chance.random() < REPRINT_SHARE:
            title, body = chance.choice(recent)
            body = _edited(body, chance.choice(sentences), chance)
        else:
            body, length = [], 0
            while not body or length + len(body[-1]) // 2 < len(model.content):
                body.append(chance.choice(sentences))
                length += len(body[-1])
            title = body[0][: len(model.title)]
            recent.append((title, body))
        made += 1
        yield {"title": title, "content": "".join(body), "source": model.source}


def _edited(body: list[str], other: str, chance: random.Random) -> list[str]:
    cut = chance.randrange(len(body))
    return chance.choice(
        [
            body,
            body[: max(1, len(body) * 4 // 5)],
            [*body, other],
            [*body[:cut], other, *body[cut + 1 :]],
        ]
    )

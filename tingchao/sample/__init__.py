"""A week of news from an imaginary city. Every outlet, firm and person in it is invented."""

import json
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from importlib.resources import files
from itertools import product
from typing import Any

from corpus.article import Article

COMPLAINT = (
    "云溪望潮花园的自来水又黄又臭，根本没法喝，打了一早上投诉电话没人接，水务集团到底管不管？"
)
COMPLAINTS = 32

_NICKNAMES = ("溪畔", "望潮", "江湾", "晚风", "小满", "青禾", "南屿", "远帆")
_OCCUPATIONS = ("住户", "宝妈", "打工人", "老街坊")


def sample_articles(now: datetime) -> list[Article]:
    """Dated in the seven days up to `now`, in its zone. The ids are the same on any day."""
    rows = map(json.loads, (files(__name__) / "articles.jsonl").read_bytes().splitlines())
    return [_dated(row, now) for row in (*rows, *_complaints())]


def _complaints() -> Iterator[dict[str, Any]]:
    """One post that has been spreading for the last half hour."""
    for number, names in enumerate(product(_OCCUPATIONS, _NICKNAMES)):
        reach = (COMPLAINTS - number) ** 2
        yield {
            "id": f"complaint-{number + 1:02}",
            "minutes_ago": COMPLAINTS - number,
            "source": "潮声社区",
            "author": "".join(reversed(names)),
            "category": "社交",
            "title": "",
            "content": COMPLAINT,
            "extra": {"转发": str(reach // 4), "点赞": str(reach)},
        }


def _dated(row: dict[str, Any], now: datetime) -> Article:
    if "minutes_ago" in row:
        moment = now.replace(second=0, microsecond=0) - timedelta(minutes=row.pop("minutes_ago"))
    else:
        day = now.date() - timedelta(days=row.pop("days_ago"))
        planned = datetime.combine(day, time.fromisoformat(row.pop("time")), now.tzinfo)
        moment = min(planned, now.replace(minute=0, second=0, microsecond=0))
    date = f"{moment.month}月{moment.day}日"
    texts = {name: row[name].format(date=date) for name in ("title", "content")}
    url = f"https://news.example/{row['id']}"
    return Article.model_validate(row | texts | {"url": url, "published_at": moment})

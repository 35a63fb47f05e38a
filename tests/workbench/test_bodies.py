"""A body that will be refused is not read to its end, let alone parsed."""

import asyncio
import json
from itertools import chain, repeat

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.tokens import Access
from search.service import Service
from tests.apps import app_of
from workbench.bodies import MAX_JSON_VALUES, JsonTally

ACCESS = Access(api_token="administrator", read_token="viewer")
PIECE = b"{}," * 20_000
TEXTS = st.text('"\\,[]{}水', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers(),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(TEXTS, inner, min_size=1),
    max_leaves=20,
)


def post(store, path, token, pieces, media_type="application/json"):
    """The answer, and how many pieces the service asked for."""
    taken = []

    async def body():
        for piece in pieces:
            taken.append(piece)
            yield piece

    async def send():
        transport = httpx.ASGITransport(app_of(Service(store, access=ACCESS)))
        headers = {"authorization": f"Bearer {token}", "content-type": media_type}
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post(path, content=body(), headers=headers)

    return asyncio.run(send()), len(taken)


def flood(opening=b"["):
    return chain([opening], repeat(PIECE, 1_000))


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/api/articles", "application/json"),
        ("/api/imports", "multipart/form-data; boundary=x"),
        ("/monitors/new", "application/x-www-form-urlencoded"),
    ],
)
def test_the_role_is_checked_before_the_body_is_read(store, path, media_type):
    answer, taken = post(store, path, "viewer", flood(), media_type)
    assert (answer.status_code, taken) == (403, 0)


@pytest.mark.parametrize(("path", "limit"), [("/api/articles", "1,000"), ("/api/events", "10,000")])
def test_a_batch_is_refused_at_the_item_that_passes_its_limit(store, path, limit):
    answer, taken = post(store, path, "administrator", flood())
    assert (answer.status_code, taken) == (413, 2)
    assert f"limit of {limit} items" in answer.json()["detail"]


def test_a_full_batch_is_taken_however_much_punctuation_its_texts_have(store):
    events = [{"user_id": 'u,"[{\\', "item_id": f"{n},,"} for n in range(10_000)]
    answer, _ = post(store, "/api/events", "administrator", [json.dumps(events).encode()])
    assert answer.json()["new"] == 10_000


@pytest.mark.parametrize(
    ("path", "token", "opening"),
    [("/api/related", "viewer", b'{"text": ['), ("/api/articles", "administrator", b'[{"a": [')],
)
def test_a_flood_inside_one_item_is_refused_too(store, path, token, opening):
    answer, taken = post(store, path, token, flood(opening))
    assert answer.status_code == 413
    assert taken <= 2 + MAX_JSON_VALUES // 40_000


def test_json_in_utf_16_cannot_hide_its_values(store):
    answer, _ = post(store, "/api/related", "viewer", ['{"text": "∀"}'.encode("utf-16")])
    assert "Send it as UTF-8" in answer.json()["detail"]


def values_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(values_in, inner))


@given(st.lists(VALUES, min_size=1), st.integers(1, 9))
def test_the_tally_agrees_with_a_parser_wherever_the_text_is_cut(items, size):
    text, tally = json.dumps(items, ensure_ascii=False).encode(), JsonTally()
    for start in range(0, len(text), size):
        tally.add(text[start : start + size])
    assert (tally.items, tally.values) == (len(items), values_in(items))

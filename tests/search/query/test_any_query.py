"""Whatever is typed is answered or explained, and never grows into much work."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.writer import write_articles
from search.query.clauses import match_clause
from search.query.errors import QueryError
from search.query.synonyms.sets import add_set
from search.query.syntax import MAX_NESTING, parse
from search.query.tokens import tokens_of
from tests.searching import story

WORDS = [chr(0x4E00 + number) + "溪" for number in range(500)]
ODD = [*'*?\\~-+|()" “”：\0\x1f\u200b\u3000İßﷺ𠀀', "near/5", "NEAR/0", "AND", "tone:", "负面"]
KEYWORDS = st.lists(
    st.sampled_from(["云溪", "停水", "涨", "5G", "C++", "隨著"] * 3 + ODD)
    | st.characters(codec="utf-8"),
    min_size=1,
    max_size=3,
).map("".join)
PREFIXES = st.sampled_from(["-", "NOT ", "title:", "content:", "来源:", "tag:", "tone:", "~"])
OPERATORS = st.sampled_from([" ", "|", "+", " NEAR/5 ", " NEAR/10000 "])
QUERIES = st.recursive(
    KEYWORDS | KEYWORDS.map('"{}"'.format),
    lambda part: (
        st.tuples(PREFIXES, part).map("".join)
        | st.builds(str.join, OPERATORS, st.lists(part, min_size=2, max_size=4)).map("({})".format)
    ),
    max_leaves=20,
)


@pytest.fixture(scope="module")
def client(client_of, new_store):
    store = new_store()
    write_articles(store, story("a", 2, "云溪停水，5G 涨价", title="隨著 C++", source="云溪日报"))
    add_set(store, ["停水", "断水"])
    with client_of(store) as client:
        yield client


def levels_of(clause):
    if isinstance(clause, dict):
        return ("bool" in clause) + levels_of([*clause.values()])
    return max(map(levels_of, clause), default=0) if isinstance(clause, list) else 0


@settings(max_examples=300)
@given(QUERIES)
def test_any_query_is_refused_or_stays_within_the_levels_of_every_engine(query):
    try:
        expression = parse(query)
    except QueryError:
        return
    assert levels_of(match_clause(expression)) <= MAX_NESTING + 2  # A keyword may take two.


@settings(max_examples=80)
@given(QUERIES, st.sampled_from(["/api/search", "/search"]))
def test_any_query_is_answered_or_explained(client, query, path):
    assert client.get(path, params={"q": query}).status_code in (200, 400)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        (f"({'|'.join(WORDS[:250])}) NEAR/5 ({' '.join(WORDS[250:])})", "too_broad"),
        (f"{'云' * 4_000} NEAR/5 ({' '.join(WORDS[:499])})", "too_broad"),
        (f"(({' '.join(WORDS[:22])}) NEAR/5 ({' '.join(WORDS[22:44])})) " * 11, "too_broad"),
        (f"({'-' * 14}云溪) NEAR/5 ({'-' * 14}停水)", "too_deep"),
        (f"source:{'*' * 101}", "long_pattern"),
    ],
    ids=["a wide side", "a long side", "many squares", "deep sides", "stars"],
)
def test_what_would_multiply_past_the_limits_is_refused(query, code):
    with pytest.raises(QueryError) as raised:
        parse(query)
    assert raised.value.code == code


def test_a_repeated_title_is_applied_once():
    query = "标题:" * 1_000 + "title:云溪"
    assert len([*tokens_of(query)]) == 2
    assert parse(query) == parse("title:云溪")


@pytest.mark.parametrize(
    "query",
    [
        "云" * 6_000,
        "a" * 6_000,
        f"content:{'云溪' * 2_900}",
        f"{'云溪' * 1_400} NEAR/5 {'停水' * 1_400}",
        f"source:{'云' * 5_900}",
        f"source:*{'云' * 98}*",
        f"source:{'*云' * 50}",
        f"source:{'*' * 100}",
        "|".join(f"source:*{word}*" for word in WORDS[:450]),
        "|".join(WORDS),
        " ".join(["停水"] * 500),
        "a" + "-" * 5_999,
        ",".join(WORDS),
        "(" * 16 + "云溪" + ")" * 16,
        "-" * 16 + "content:涨",
    ],
    ids=lambda query: f"{query[:12]}…{len(query)}",
)
def test_a_query_at_the_limits_is_answered_or_explained(client, query):
    answer = client.get("/api/search", params={"q": query})
    assert answer.status_code in (200, 400), answer.text

"""Whatever is typed is answered or explained, and never grows into much work."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.writing.writer import write_articles
from search.query.clauses import match_clause
from search.query.errors import QueryError
from search.query.synonyms.sets import add_set
from search.query.syntax import MAX_NESTING, parse
from search.query.tokens import tokens_of
from tests.searching import story

WORDS = [chr(0x4E00 + number) + "溪" for number in range(500)]
ODD = [*'*?\\~-+|()" “”：，、&!\0\x1f\u200b\u3000İßﷺ𠀀', "near/5", "NEAR/0", "AND", "tone:", "负面"]
KEYWORDS = st.lists(
    st.sampled_from(["云溪", "停水", "涨", "5G", "C++", "隨著"] * 3 + ODD)
    | st.characters(codec="utf-8"),
    min_size=1,
    max_size=3,
).map("".join)
PREFIXES = st.sampled_from(["-", "NOT ", "title:", "content:", "来源:", "tag:", "tone:", "~"])
OPERATORS = st.sampled_from([" ", "|", "+", "、", "，", " NEAR/5 ", " NEAR/10000 "])


def groups_of(part, operators):
    return st.builds(str.join, operators, st.lists(part, min_size=2, max_size=4)).map("({})".format)


QUERIES = st.recursive(
    KEYWORDS | KEYWORDS.map('"{}"'.format),
    lambda part: st.tuples(PREFIXES, part).map("".join) | groups_of(part, OPERATORS),
    max_leaves=20,
)
# Each part is true of the stored story, so the whole is too.
MATCHING_QUERIES = st.recursive(
    st.sampled_from(
        [
            "云溪",
            '"停水"',
            "断水",
            "涨",
            "5G",
            "title:随着",
            "来源:云溪日报",
            "-地铁",
            "(云溪 NEAR/9 涨价)",
        ]
    ),
    lambda part: groups_of(part, st.sampled_from([" ", "|", "+"])),
    max_leaves=10,
)


@pytest.fixture(scope="module")
def client(client_of, new_store):
    store = new_store()
    write_articles(store, story("a", 2, "云溪停水，5G 涨价", title="隨著 C++", source="云溪日报"))
    add_set(store, ["停水", "断水"])
    with client_of(store) as client:
        yield client


def refusal_of(query):
    try:
        parse(query)
    except QueryError as error:
        return error.code
    return None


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
    answer = client.get(path, params={"q": query})
    code = refusal_of(query)
    assert answer.status_code == (400 if code else 200)
    if path == "/api/search":
        assert answer.json().get("code") == code


@settings(max_examples=25)
@given(MATCHING_QUERIES)
def test_a_well_formed_query_is_never_refused(client, query):
    answer = client.get("/api/search", params={"q": query}).raise_for_status()
    assert [hit["copies"] for hit in answer.json()["hits"]] == [2], query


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
    assert refusal_of(query) == code


def test_a_repeated_title_is_applied_once():
    query = "标题:" * 1_000 + "title:云溪"
    assert len([*tokens_of(query)]) == 2
    assert parse(query) == parse("title:云溪")


@pytest.mark.parametrize(
    "query",
    [
        "云" * 6_000,
        "a" * 6_000,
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
def test_a_query_at_the_limits_is_answered(client, query):
    answer = client.get("/api/search", params={"q": query})
    assert answer.status_code == 200, answer.text


@pytest.mark.parametrize(
    "query",
    [f"content:{'云溪' * 2_900}", f"{'云溪' * 1_400} NEAR/5 {'停水' * 1_400}"],
    ids=["a long keyword", "long sides"],
)
def test_a_query_with_more_clauses_than_the_engine_takes_is_explained(client, engine, query):
    answer = client.get("/api/search", params={"q": query})
    if engine.version.startswith("Elasticsearch"):  # Which takes even these.
        assert (answer.status_code, answer.json()["hits"]) == (200, [])
    else:
        assert (answer.status_code, answer.json()["code"]) == (400, "too_broad")

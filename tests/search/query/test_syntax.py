import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.text.folding import fold
from search.query.errors import QueryError
from search.query.expressions import (
    EVERYTHING,
    AllOf,
    AnyOf,
    Keyword,
    Near,
    NoneOf,
    sought_keywords,
)
from search.query.syntax import loosely_quoted, parse, quoted

A, B, C, D = (Keyword(word) for word in ("云溪", "停水", "断水", "招聘"))


@pytest.mark.parametrize(
    "query",
    [
        "云溪+(停水|断水) -招聘",
        "云溪 (停水 | 断水)-招聘",
        "云溪＋（停水｜断水）\u3000－招聘",
        "云溪 AND (停水 OR 断水) NOT 招聘",
        "雲溪 ＡＮＤ（停水 ＯＲ 斷水）AND NOT“招聘”",
        '"云溪"+(＂停水＂|断水)+-招聘',
    ],
)
def test_every_spelling_of_the_operators_means_the_same(query):
    assert parse(query) == AllOf((A, AnyOf((B, C)), NoneOf((D,))))


@pytest.mark.parametrize(
    ("query", "meaning"),
    [
        (" \u3000", EVERYTHING),
        ("云溪 停水|断水", AnyOf((AllOf((A, B)), C))),
        ("COVID-19", Keyword("covid-19")),
        ("C++", Keyword("c++")),
        ("C++开发", Keyword("c++开发")),
        ("C+++云溪", AllOf((Keyword("c++"), A))),
        ("A+B", AllOf((Keyword("a"), Keyword("b")))),
        ("ORANGE and", AllOf((Keyword("orange"), Keyword("and")))),
        ("12:30", Keyword("12:30")),
        ('"互联网+ (AND)"', Keyword("互联网+ (and)")),
        ('"共建“云溪”"', Keyword("共建“云溪”")),
        ("Title：云溪 停水", AllOf((Keyword("云溪", True), B))),
        ("标题:(云溪|停水)", AnyOf((Keyword("云溪", True), Keyword("停水", True)))),
        ("-title:云溪", NoneOf((Keyword("云溪", True),))),
    ],
)
def test_meaning(query, meaning):
    assert parse(query) == meaning


@pytest.mark.parametrize(
    ("query", "position", "cause"),
    [
        ("云溪+(停水", 6, "parenthesis is not closed"),
        ("云溪+", 3, "keyword is missing"),
        ("云溪)", 2, "cannot stand here"),
        ("云溪|||停水", 4, "cannot stand here"),
        ('云溪 "停水', 3, "not closed"),
        ('云溪 " "', 3, "hold nothing"),
        ("云溪 - 停水", 3, "minus must touch"),
        ("OR 云溪", 0, "OR cannot stand here"),
    ],
)
def test_a_syntax_error_gives_its_position_and_cause(query, position, cause):
    with pytest.raises(QueryError, match=cause) as raised:
        parse(query)
    assert raised.value.position == position


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        ("云" * 6_001, "6,000 characters"),
        ("|".join(["云溪"] * 501), "500 keywords"),
        ("(" * 17 + "云溪" + ")" * 17, "16 levels"),
        ("-" * 3_000 + "云溪", "16 levels"),
    ],
    ids=["length", "keywords", "brackets", "operators"],
)
def test_a_query_past_a_limit_is_refused_with_the_limit(query, limit):
    with pytest.raises(QueryError, match=limit):
        parse(query)


@pytest.mark.parametrize(
    ("query", "code", "values"),
    [
        ("(云溪", "unclosed_parenthesis", {}),
        ("云溪|", "missing_keyword", {}),
        ("“云溪", "unclosed_quote", {}),
        ('""', "empty_quotes", {}),
        ("云溪 -", "detached_minus", {}),
        ("云溪）", "misplaced", {"sign": "）"}),
        ("云溪 NEAR/10001 停水", "too_far", {"limit": 10_000}),
        (f"({'云溪 ' * 30}) NEAR/5 ({'停水 ' * 30})", "too_broad", {}),
    ],
)
def test_a_fault_has_a_code_and_values(query, code, values):
    with pytest.raises(QueryError) as raised:
        parse(query)
    assert (raised.value.code, raised.value.values) == (code, values)


def pair(left, right):
    return Near((left,), (right,), 5)


@pytest.mark.parametrize(
    ("query", "meaning"),
    [
        ("云溪 NEAR/5 (停水|断水)", Near((A,), (B, C), 5)),
        ("(云溪|招聘)ＮＥＡＲ／５(停水|断水)", Near((A, D), (B, C), 5)),
        ("云溪 NEAR/5 停水 招聘", AllOf((pair(A, B), D))),
        ("招聘 -云溪 NEAR/5 停水", AllOf((D, NoneOf((pair(A, B),))))),
        ("云溪 NEAR/5 停水 NEAR/5 断水", AllOf((pair(A, B), pair(B, C)))),
        ("云溪 NEAR/5 (停水 断水)", AllOf((pair(B, A), pair(C, A)))),
        ("云溪 NEAR/5 -招聘", AllOf((A, NoneOf((pair(D, A),))))),
        ("云溪 NEAR/5", AllOf((A, Keyword("near/5")))),
        ("云溪 near/5 停水", AllOf((A, Keyword("near/5"), B))),
        ("来源: 云溪", AllOf((Keyword("来源:"), A))),
        ("倾向：明显", Keyword("倾向:明显")),
        ("title:来源:云溪", Keyword("来源:云溪", True)),
        ("云溪|\u200b", AnyOf((A,))),
    ],
)
def test_new_operators_are_operators_only_where_one_can_stand(query, meaning):
    assert parse(query) == meaning


def test_excluded_keywords_are_not_sought():
    assert list(sought_keywords(parse("云溪 -(停水 -断水)"))) == [A, C]


FRAGMENTS = st.sampled_from(
    [
        *'+|-()" “”（）＋｜－:\n，、&!—',
        "AND",
        "OR",
        "NOT",
        "title:",
        "C",
        "云溪",
        " NEAR/5 ",
        "来源:",
        "content:",
        "~",
    ]
)


@settings(max_examples=1_000)
@given(st.lists(FRAGMENTS | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_parses_or_is_explained(query):
    try:
        expression = parse(query)
    except QueryError as error:
        assert 0 <= error.position <= len(query)  # noqa: PT017
    else:
        assert all(keyword.text.strip() for keyword in sought_keywords(expression))


@given(st.lists(FRAGMENTS, min_size=1).map("".join).filter(lambda w: w.strip() and '"' not in w))
def test_a_quoted_word_means_only_itself(word):
    assert parse(quoted(word)) == parse(loosely_quoted(word)) == Keyword(fold(word).strip())

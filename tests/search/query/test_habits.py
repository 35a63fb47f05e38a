"""Signs that analysts bring from elsewhere are read as meant, or else raise a doubt."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.query.doubts import doubts_about
from search.query.errors import QueryError
from search.query.synonyms.files import words_in
from search.query.syntax import parse


def corrections(query):
    return [(doubt.code, doubt.q) for doubt in doubts_about(query)]


@pytest.mark.parametrize(
    ("plain", "habits"),
    [
        (
            "云溪 停水",
            ["云溪 & 停水", "云溪&停水", "云溪＆＆停水", "云溪 && 停水", "，云溪 停水；"],
        ),
        ("luma zpad", ["luma&&zpad", "luma & zpad"]),
        ("云溪|停水", ["云溪||停水", "云溪 ｜｜ 停水"]),
        ("云溪 -招聘", ["云溪 !招聘", "云溪 ！招聘", "云溪 —招聘", "云溪 –招聘", "云溪 ﹣招聘"]),
        ("云溪 -招聘", ["云溪&&!招聘", "云溪，-招聘", "云溪、-招聘", "云溪 !(招聘)"]),
        ("云溪 -招聘 停水", ["云溪，-招聘，停水", "云溪 -招聘&停水"]),
        ("云溪 -(招聘|广告)", ["云溪 -招聘、广告", "云溪 -(招聘，广告)", "云溪 NOT 招聘、“广告”"]),
        ("云溪 (停水|断水)", ["云溪 (停水、断水)"]),
        ("来源:(甲报|乙报)", ["来源:(甲报,乙报)", "来源：（甲报、乙报）"]),
        ("来源:甲报 -招聘", ["来源:甲报，-招聘"]),
        ("来源:甲报 作者:林一", ["来源:甲报，作者:林一"]),
    ],
)
def test_a_plain_habit_is_read_as_meant_with_no_doubt(plain, habits):
    for habit in habits:
        assert (parse(habit), corrections(habit)) == (parse(plain), []), habit


@pytest.mark.parametrize(
    ("query", "read_as", "code", "other"),
    [
        ("云溪，停水", "云溪 停水", "all", "云溪|停水"),
        ("云溪 停水；断水", "云溪 停水 断水", "all", "云溪 (停水|断水)"),
        ("600001,600002", "600001 600002", "all", "600001|600002"),
        ("云溪 停水、断水", "云溪 (停水|断水)", "any", "云溪 停水 断水"),
        ("title:停水、断水", "title:(停水|断水)", "any", "title:(停水 断水)"),
        ("云溪 -招聘-广告", "云溪 -(招聘|广告)", "none", '云溪 -"招聘-广告"'),
        ("云溪 !招聘!luma", "云溪 -(招聘|luma)", "none", '云溪 !"招聘!luma"'),
        ("云溪 -招聘，广告", "云溪 -(招聘|广告)", "none", "云溪 -招聘 广告"),
        ("云溪 ——招聘", "云溪 -招聘", "negative", '云溪 "——招聘"'),
        ("增长 -5%", "增长 NOT 5%", "negative", '增长 "-5%"'),
        ("云溪 停水|断水", "(云溪 停水) | 断水", "precedence", "云溪 (停水|断水)"),
        ("云溪 -招聘|广告", "(云溪 -招聘) | 广告", "precedence", "云溪 -(招聘|广告)"),
    ],
)
def test_a_sign_with_two_readings_takes_one_and_offers_the_other(query, read_as, code, other):
    assert (parse(query), corrections(query)) == (parse(read_as), [(code, other)])


@pytest.mark.parametrize(
    ("query", "code", "corrected"),
    [
        ("云溪AND停水 not 招聘", "operator", "云溪 停水 -招聘"),
        ("云溪 NEAR/5", "operator", None),
        ("停水 或 断水", "operator", "停水 OR 断水"),
        ("云溪 和 停水", "operator", "云溪 停水"),
        ("云溪 不含 招聘", "operator", "云溪 -招聘"),
        ("云溪 — 招聘", "operator", "云溪 -招聘"),
        ("云溪-招聘", "exclusion", "云溪 -招聘"),
        ("云溪 --招聘", "exclusion", "云溪 -招聘"),
        ("云溪-(招聘|广告)", "exclusion", "云溪 -(招聘|广告)"),
        ("-来源:甲报-来源:乙报", "exclusion", "-来源:甲报 -来源:乙报"),
        ("云溪 -招聘/广告", "separator", "云溪 -(招聘|广告)"),
        ("停水丨断水", "separator", "停水|断水"),
        ("luma&zpad", "separator", "luma zpad"),
        ("云溪* 停水？", "sign", "云溪 停水"),
        ('"云溪 停水"~5', "sign", '"云溪 停水"'),
        ("「云溪 水务」 ‘停水’", "quotes", '"云溪 水务" "停水"'),
        ("云溪 【停水|断水】", "brackets", "云溪 (停水|断水)"),
        ("作者： 林一", "field", "作者:林一"),
        ("作者 :林一", "field", "作者:林一"),
        ("来源=甲报", "field", "来源:甲报"),
        ("来源!=甲报 作者:-林一", "field", "-来源:甲报 -作者:林一"),
        ("来源:甲报,乙报", "field_list", "来源:(甲报|乙报)"),
        ("-倾向：负面、 中性", "field_list", "-倾向：(负面|中性)"),
        ("intitle:停水", "no_field", "title:停水"),
        ("停水 地区:浙江", "no_field", None),
        ("tone:bad", "tone", None),
    ],
)
def test_what_is_searched_for_as_text_comes_with_its_correction(query, code, corrected):
    assert corrections(query) == [(code, corrected)]


@pytest.mark.parametrize(
    "word",
    [
        *("AT&T", "R&D投入", "Ｐ＆Ｇ", "COVID-19", "-5℃", "−3.5°C", "1,000", "歼-20", "α-淀粉酶"),
        *(
            "*ST云溪",
            "元/吨",
            "km/h",
            "Yahoo!",
            "【辟谣】",
            "3~5",
            "O'Neil's",
            "ready-or-not",
            "，",
        ),
    ],
)
def test_a_real_word_means_itself_and_can_be_excluded(word):
    assert (parse(word), corrections(word)) == (parse(f'"{word}"'), [])
    assert parse(f"-{word}") == parse(f'-"{word}"')


def test_quoted_text_raises_no_doubt():
    assert corrections('"云溪，停水 or 「断水」" “云溪-招聘” 甲 | 乙 丙') == []


def test_a_long_list_adds_no_nesting():
    words = [f"词{number}" for number in range(100)]
    assert parse("、".join(words)) == parse("|".join(words))


def test_a_synonym_entry_keeps_a_latin_name_whole():
    assert words_in("云溪水务 Yunxi Water") == ["云溪水务", "Yunxi Water"]
    assert words_in("YXW Yunxi") == ["YXW", "Yunxi"]


PIECES = st.sampled_from(
    [*'-—!,、&|()" 「」【】:/*', "or", "或", "来源", "title:", "云溪", "ab", "5%"]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=9).map("".join))
def test_any_correction_is_another_query_that_can_be_run(query):
    try:
        parse(query)
    except QueryError:
        return
    for _, corrected in corrections(query):
        assert corrected != query
        parse(corrected or "")


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    toned = (("云溪停水", "负面"), ("云溪招聘", "中性"), ("北岭停水", "中性"))
    write_articles(store, [Article(id=t, content=t, extra={"倾向": tone}) for t, tone in toned])
    return store


def test_the_tone_field_can_be_negated_under_its_other_name(client):
    hits = client.get("/api/search", params={"q": "云溪 -情感:负面"}).json()["hits"]
    assert [hit["id"] for hit in hits] == ["云溪招聘"]


@pytest.mark.slow
def test_a_doubt_is_told_beside_the_hits_everywhere(client, tingchao):
    asked = {"q": "云溪，停水", "sort": "newest"}
    page = client.get("/api/search", params=asked).json()
    assert [hit["id"] for hit in page["hits"]] == ["云溪停水"]
    assert page["doubts"] == [{"code": "all", "text": "云溪，停水", "q": "云溪|停水"}]
    assert page["warnings"][0].endswith("Try: 云溪|停水")
    for route in ("count", "overview", "topics", "review"):
        answer = client.get(f"/api/search/{route}", params=asked).json()
        assert answer["warnings"] == page["warnings"]
    link = f"/search?q={quote('云溪|停水')}&amp;sort=newest"
    assert link in client.get("/search", params=asked).text
    assert "Try: 云溪|停水" in tingchao("search", "云溪，停水").stdout
    assert "Try: 云溪|停水" in tingchao("topics", "云溪，停水").stderr


def test_a_monitor_warns_of_its_own_query(client):
    monitor = client.post("/api/monitors", json={"name": "供水", "q": "云溪-招聘"}).json()
    assert "可改为：云溪 -招聘" in client.get("/search", params={"monitor": monitor["id"]}).text

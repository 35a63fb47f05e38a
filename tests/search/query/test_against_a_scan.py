"""Matching and highlighting, held to a scan that shares none of their code but folding."""

import random
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from corpus.text.folding import fold
from indexer.writing.writer import write_articles
from search.paging.highlight import Highlighter
from search.service import Service
from tests.searching import ids_of

MIXED, CHINESE = "云雲溪江，·•  \n\u200bab1２𠀀", "云溪江中国，"
SCOPES = st.sampled_from(["", "title:", "content:"])


def scanned(new_store, alphabet):
    def text(seed, length):
        return "".join(random.Random(seed).choices(alphabet, k=length))

    articles = [
        Article(id=str(n), title=text(n, 6), content=text(100 + n, 24)) for n in range(1, 50)
    ]
    store = new_store()
    write_articles(store, articles)
    return Service(store), articles


@pytest.fixture(scope="module")
def mixed(new_store):
    return scanned(new_store, MIXED)


@pytest.fixture(scope="module")
def chinese(new_store):
    return scanned(new_store, CHINESE)


def units(text, invisible_ends_a_word):
    """Words, other characters and the spaces that count, each with its place."""
    text = fold(text).replace("•", "·")
    glue = "" if invisible_ends_a_word else "\u200b*"
    pattern = rf"[ab](?:{glue}[ab])*|[12](?:{glue}[12])*|[^\s\u200b]"
    found = []
    for each in re.finditer(pattern, text):
        unit = each[0].replace("\u200b", "")
        if found and re.search(r"\s", text[found[-1][2] : each.start()]):
            pair = (found[-1][0], unit)
            beside_latin = any(map(str.isascii, filter(str.isalnum, pair)))
            if not ("·" in pair or (beside_latin and all(map(str.isalnum, pair)))):
                found.append((" ", 0, 0))
        found.append((unit, *each.span()))
    return found


def occurrences(keyword, text):
    for one, other in product((True, False), repeat=2):
        sought, held = [unit for unit, _, _ in units(keyword, one)], units(text, other)
        for at in range(len(held)):
            if [unit for unit, _, _ in held[at : at + len(sought)]] == sought:
                yield held[at][1], held[at + len(sought) - 1][2]


def in_parts(scope, keyword, article):
    return (
        [] if scope == "content:" else list(occurrences(keyword, article.title)),
        [] if scope == "title:" else list(occurrences(keyword, article.content)),
    )


def covered(spans):
    return {at for start, end in spans for at in range(start, end)}


def check(service, query, expected):
    """`expected` gives each article's spans in its title and in its body."""
    assert ids_of(service, q=query) == {each.id for each, spans in expected if any(spans)}
    for article, spans in expected:
        marked = Highlighter(query).article(article)
        assert [covered(marked.title.marks), covered(marked.body.marks)] == [*map(covered, spans)]


@settings(max_examples=50)
@given(SCOPES, st.text(MIXED, min_size=1, max_size=4).filter(lambda text: units(text, True)))
def test_a_keyword(mixed, scope, keyword):
    service, articles = mixed
    expected = [(article, in_parts(scope, keyword, article)) for article in articles]
    check(service, f'{scope}"{keyword}"', expected)


WORDS = st.text("随著着名藉借云雲", min_size=1, max_size=3)
TEXTS = st.text("随著着名藉借云雲 a1·\n", max_size=8)


@given(SCOPES, WORDS, TEXTS, TEXTS)
def test_a_chinese_keyword_is_marked_alike_beside_a_latin_one(scope, keyword, title, body):
    article = Article(title=title, content=body + "。")
    alone, beside = (Highlighter(f"{scope}{keyword}{more}") for more in ("", "|zz"))
    assert alone.article(article) == beside.article(article)


SIDES = st.tuples(
    SCOPES, st.lists(st.text(CHINESE, min_size=1, max_size=3), min_size=1, max_size=3)
)


@settings(max_examples=50)
@given(SIDES, SIDES, st.integers(0, 8))
def test_near(chinese, left, right, distance):
    service, articles = chinese
    body_at = 6 + 2

    def spans(side, article):
        for keyword in side[1]:
            in_title, in_body = in_parts(side[0], keyword, article)
            yield from in_title + [(start + body_at, end + body_at) for start, end in in_body]

    def paired(article):
        pairs = product(spans(left, article), spans(right, article))
        near = [(a, b) for a, b in pairs if max(a[0] - b[1], b[0] - a[1]) <= distance]
        found = [span for pair in near for span in pair]
        in_body = [(start - body_at, end - body_at) for start, end in found if start >= body_at]
        return [span for span in found if span[0] < body_at], in_body

    sides = (scope + '("' + '"|"'.join(words) + '")' for scope, words in (left, right))
    query = f" NEAR/{distance} ".join(sides)
    check(service, query, [(article, paired(article)) for article in articles])


@pytest.mark.parametrize("sign", ["", "-"])
def test_a_long_list_of_keywords(mixed, sign):
    service, articles = mixed
    unheard = [f"山{chr(ord('川') + number)}" for number in range(100)]
    keywords = [*unheard, "雲溪", "江𠀀", "江江云", "ab"]
    holding = {
        each.id
        for each in articles
        if any(any(in_parts("", keyword, each)) for keyword in keywords)
    }
    assert 0 < len(holding) < len(articles)
    expected = {each.id for each in articles} - holding if sign else holding
    assert ids_of(service, q=f"{sign}({'|'.join(keywords)})") == expected

"""The few words of an article that a document quotes."""

import re
from itertools import pairwise

from corpus.text.folding import fold
from corpus.text.showing import body_end, body_start, is_credit, shown_headline

_QUOTED_CHARS = 120
_LEAST_QUOTED_CHARS = 30
_SEARCHED_CHARS = 1_000
_SENTENCES_ASTRAY = 5
_SENTENCE_END = re.compile(r"[。！？][”’」）]*|[.!?](?= )")
_STANCE = re.compile(
    "应[该当]|理应|必须|亟[需待]|不能再?只|不应|值得|反思|教训|警钟|暴露[出了]|关键在|才能"
)
_ANOTHERS = re.compile("[“”]|表示|认为|指出|建议|[称说][，：]|规定|转载|记者|[他她]")
_CLAUSE_END = re.compile(r"(?=[，；、]|[,;] )")


def quotation_from(title: str, content: str) -> tuple[str, str]:
    """A headline and an opening. A post's opening is its headline, and it has no other."""
    headline = " ".join(shown_headline(title).split())
    opening = opening_of(from_its_subject(headline, body_of(title, content)))
    return (opening_of(headline), opening) if headline else (opening, "")


def opinion_in(title: str, content: str) -> str:
    """The writer's last judgement or demand: a comment opens with the news, and ends with those."""
    sentences = re.findall(r"[^。！？]+[。！？]", body_of(title, content))
    stances = (
        sentence
        for sentence in map(str.strip, reversed(sentences))
        if _LEAST_QUOTED_CHARS <= len(sentence) <= _QUOTED_CHARS
        and _STANCE.search(sentence)
        and not _ANOTHERS.search(sentence)
    )
    return next(stances, "")


def body_of(title: str, content: str) -> str:
    """On one line, and without the repeated title, credits, captions and the site's footer."""
    lines = content.splitlines()
    if title.strip():
        own = content[body_start(title, content) : body_end(title, content)].splitlines()
        lines = [line for line in own if not is_credit(fold(line).strip())]
    text = " ".join(" ".join(lines).split())
    return f"{text} ".removeprefix(f"{' '.join(title.split())} ").strip()


def from_its_subject(title: str, body: str) -> str:
    """From the first sentence that shares some wording with the title, past any advertisement."""
    of_title = {pair for pair in pairwise(title) if "".join(pair).isalnum()}
    ends = [each.end() for each in _SENTENCE_END.finditer(body, 0, _SEARCHED_CHARS)]
    for start, end in pairwise([0, *ends]):
        if not of_title.isdisjoint(pairwise(body[start:end][:_QUOTED_CHARS])):
            return body[start:].lstrip()
    never_comes_to_it = of_title and len(ends) >= _SENTENCES_ASTRAY
    return "" if never_comes_to_it else body


def opening_of(text: str) -> str:
    """The sentences that fit, or else the clauses, so that no figure or name is cut in two."""
    if len(text) <= _QUOTED_CHARS:
        return text
    for pause, ending in ((_SENTENCE_END, ""), (_CLAUSE_END, "…")):
        ends = [each.end() for each in pause.finditer(text, _LEAST_QUOTED_CHARS, 2 * _QUOTED_CHARS)]
        if fitting := [end for end in ends if end <= _QUOTED_CHARS]:
            return text[: fitting[-1]] + ending
    return f"{text[:_QUOTED_CHARS]}…"

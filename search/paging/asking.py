"""A plain question as a search, and whether what was typed is one."""

from contextlib import suppress

from pydantic import BaseModel, Field

from corpus.questions import MAX_QUESTION_CHARS, Parameters, View, parts_of, search_of, view_of
from corpus.text.keywords import has_chinese
from corpus.text.words import segmenter_for
from indexer.subjects.records import list_subjects
from search.paging.counting import hits_of_each
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.doubts import doubts_about
from search.query.errors import QueryError
from search.query.fields import names_a_field
from search.query.synonyms.expansion import thesaurus_on
from search.query.synonyms.sets import key_of
from search.query.tokens import tokens_of
from search.service import Service

# A shorter keyword is one word.
_SHORTEST_RUN = 4
_SIGNS_OF_A_SENTENCE = ("all", "any", "sign")


class ReadWords(BaseModel):
    words: str = Field(description="As the question has them.")
    search: Parameters = Field(description="What they add to the search.")
    view: View | None = Field(description="The view that they ask for, if any.")


class Reading(BaseModel):
    search: Parameters = Field(description="Parameters that `/api/search` takes as they are.")
    view: View = Field(description="What is asked about the matches.")
    reading: list[ReadWords] = Field(description="Empty if the question is left as it was typed.")

    @property
    def changes(self) -> dict[str, object]:
        """For the fields of a `Search`. Its period replaces both ends of an earlier one."""
        names = {"q", *self.search}
        if names & {"since", "until"}:
            names |= {"since", "until"}
        return Search.model_validate(self.search).model_dump(include=names)


def ask(service: Service, question: str) -> Reading:
    """Whether or not the exact search has hits."""
    return on_latest(service, Search(), lambda everything: _read(everything, question))


def as_question(service: Service, query: str) -> Reading | None:
    """Only if it has a run of Chinese that no article holds, and reading it leads somewhere."""
    keywords = _plain_keywords(query)
    if not (runs := [each for each in keywords if has_chinese(each) and each[_SHORTEST_RUN - 1 :]]):
        return None

    def read(everything: Ranking) -> Reading | None:
        hits = hits_of_each(everything, [query, *runs])
        if all(hits.get(run) for run in runs) or not (found := _read(everything, query)).reading:
            return None
        if found.view != "results" or found.search.keys() - {"q", "region"}:
            return found
        # Mere keywords that find nothing either may be mistyped, which suggestions can mend.
        is_better = not hits.get(query) and everything.changed(**found.changes).total()
        return found if is_better else None

    return on_latest(service, Search(), read)


def _read(everything: Ranking, question: str) -> Reading:
    snapshot, parts = everything.snapshot, []
    if _plain_keywords(question):
        subjects = list_subjects(snapshot.store) if snapshot.format.has("mentions") else []
        thesaurus = thesaurus_on(snapshot)
        parts = parts_of(
            question,
            everything.now.date(),
            segmenter_for(snapshot.user_words),
            {each.id: each.names for each in subjects},
            is_name=lambda phrase: phrase == phrase.strip() and key_of(phrase) in thesaurus,
        )
    return Reading(
        search=search_of(parts) if parts else {"q": question},
        view=view_of(parts),
        reading=[ReadWords(words=p.words, search=p.search, view=p.view) for p in parts],
    )


def _plain_keywords(query: str) -> list[str]:
    """Empty if it has an operator, a field or quotes, or tries to: reading would undo those."""
    if len(query) <= MAX_QUESTION_CHARS:
        with suppress(QueryError):
            tokens = list(tokens_of(query))
            doubts = doubts_about(query.replace("。", " "))
            if all(each.code in _SIGNS_OF_A_SENTENCE for each in doubts) and all(
                token.type in ("KEYWORD", "_AND", "_EITHER") and not names_a_field(token)
                for token in tokens
            ):
                return [str(token) for token in tokens if token.type == "KEYWORD"]
    return []

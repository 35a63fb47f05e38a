"""Who says what in one article."""

from pydantic import BaseModel, Field

from corpus.statements import statements_in
from search.service import Service
from search.stories.articles import find_article


class QuotedStatement(BaseModel):
    speaker: str = Field(description="As the article writes the name.")
    text: str = Field(description="The sentence that was said, or all of a direct quotation.")


class Statements(BaseModel):
    statements: list[QuotedStatement] = Field(description="In the order of the article.")


def statements_of(service: Service, article_id: str) -> Statements:
    found = statements_in(find_article(service, article_id).content)
    return Statements(statements=[QuotedStatement(speaker=e.speaker, text=e.text) for e in found])

"""A monitor's plan as it stands in the form's fields."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from search.monitors.plans import Plan
from search.query.criteria import NAME_FILTERS, SCOPES
from search.query.word_lists import text_of, words_of

LISTS = ("subjects", "regions", "events", "excluded")


def _lines(values: str | list[str]) -> list[str]:
    """A field is repeated, or has one name on each line."""
    text = values if isinstance(values, str) else "\n".join(values)
    return sorted(set(filter(None, map(str.strip, text.splitlines()))))


Lines = Annotated[list[str], BeforeValidator(_lines)]


class Draft(BaseModel):
    name: str = ""
    q: str = ""
    subjects: str = ""
    regions: str = ""
    events: str = ""
    excluded: str = ""
    source: Lines = []
    category: Lines = []
    author: Lines = []
    tone: list[str] = []
    tag: Lines = []
    exclude_source: Lines = []
    exclude_author: Lines = []
    exclude_category: Lines = []
    exclude_tag: Lines = []

    @classmethod
    def of(cls, plan: Plan) -> "Draft":
        lists = {name: text_of(getattr(plan, name)) for name in LISTS}
        return cls.model_validate(plan.model_dump(include={"name", "q", *SCOPES}) | lists)

    def plan(self) -> Plan:
        stated = self.model_dump(include={"name", "q", "tone", *NAME_FILTERS})
        return Plan.model_validate(stated | self.lists())

    def lists(self) -> dict[str, list[str]]:
        return {name: words_of(getattr(self, name)) for name in LISTS}

"""Routes for synonym sets."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from search.query.synonyms import sets
from search.query.synonyms.files import read_sets
from search.query.synonyms.sets import Loaded, SynonymSet
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService, VersionRead

router = APIRouter(prefix="/api/synonyms", tags=["synonyms"])


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    words: list[str] = Field(max_length=1_000, examples=[["云溪水务", "云水集团", "Yunxi Water"]])


class SynonymList(BaseModel):
    sets: list[SynonymSet]


@router.get("")
def list_sets(service: CurrentService, q: str = "") -> SynonymList:
    """Every set, or those with a word that holds `q`. The last changed comes first."""
    return SynonymList(sets=sets.list_sets(service.store, q))


@router.post("", status_code=201)
def add_set(service: CurrentService, wording: Wording) -> SynonymSet:
    """From now on, each of the words finds the others too."""
    return sets.add_set(service.store, wording.words)


@router.post("/import")
def import_sets(
    service: CurrentService, change: CurrentChange, file: UploadFile, replace: bool = False
) -> Loaded:
    """Load a file with a set on each line. With `replace`, all other sets are removed."""
    loaded = sets.add_sets(service.store, read_sets(file.file), replace)
    change.total(added=loaded.added, removed=loaded.removed)
    return loaded


@router.get("/{set_id}")
def get_set(service: CurrentService, set_id: str) -> SynonymSet:
    return sets.find_set(service.store, set_id)


@router.put("/{set_id}")
def change_set(
    service: CurrentService, set_id: str, wording: Wording, as_read: VersionRead
) -> SynonymSet:
    return sets.change_set(service.store, set_id, wording.words, as_read)


@router.delete("/{set_id}", status_code=204)
def remove_set(service: CurrentService, set_id: str) -> None:
    sets.remove_set(service.store, set_id)

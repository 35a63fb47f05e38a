"""Routes that explain and correct an article's tone."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from corpus.tone import Tone
from indexer.stories.reach import Scope
from indexer.tones.correcting import correct_tone, take_back_correction
from search.stories.tones import ToneView, explain_tone
from workbench.dependencies import CurrentService

router = APIRouter(prefix="/api/tones", tags=["tones"])


class ToneChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tone: Tone
    scope: Scope = Field(default="article", description="`story` includes later copies.")


@router.get("/{article_id:path}")
def get_tone(service: CurrentService, article_id: str) -> ToneView:
    """The article's tone, who gave it, and the phrases behind the model's guess."""
    return explain_tone(service, article_id)


@router.put("/{article_id:path}")
def set_tone(service: CurrentService, article_id: str, choice: ToneChoice) -> ToneView:
    """Correct the article or its whole story. The correction outlasts imports and rebuilds."""
    correct_tone(service.store, article_id, choice.tone, choice.scope)
    return explain_tone(service, article_id)


@router.delete("/{article_id:path}")
def unset_tone(service: CurrentService, article_id: str, scope: Scope = "article") -> ToneView:
    """Take back the article's own correction, or its story's."""
    take_back_correction(service.store, article_id, scope)
    return explain_tone(service, article_id)

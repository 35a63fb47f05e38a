"""An article's tone, with where it comes from."""

from pydantic import BaseModel, Field

from corpus.document import tone_of
from corpus.tone import Tone, ToneBy
from corpus.tone.model import phrases_behind
from indexer.stories.reach import Reach, Scope
from indexer.tones.corrections import Correction
from indexer.tones.models import model_of
from search.service import Service
from search.stories.articles import find_article


class ToneView(BaseModel):
    id: str
    story_id: str
    tone: Tone
    tone_by: ToneBy
    scope: Scope | None = Field(description="Of the correction that gives the tone, if one does.")
    guess: Tone = Field(description="The model's, whether or not it was overruled.")
    phrases: list[str] = Field(description="What drove the guess, strongest first.")
    articles: int = Field(description="In the story; a correction of it reaches them all.")


def explain_tone(service: Service, article_id: str) -> ToneView:
    store, article = service.store, find_article(service, article_id)
    story = int(article.story_id, 16)
    model = model_of(store, store.live("articles"))
    guess = model.guess(article)
    # An article that no upgrade has reached yet is stored without a tone.
    stored = {"tone": article.tone, "tone_by": article.tone_by} if article.tone else {}
    is_corrected = article.tone_by == "person"
    corrections = (
        Reach.in_story(store, Correction, story).of_article(article.id, story)
        if is_corrected
        else []
    )
    return ToneView(
        id=article.id,
        story_id=article.story_id,
        **stored or tone_of(article, guess),
        scope=corrections[-1].scope if corrections else None,
        guess=guess,
        phrases=phrases_behind(model, article),
        articles=store.engine.count(store.index("articles"), {"term": {"story": story}}),
    )

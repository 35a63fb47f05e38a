"""Bringing a team's corrections and model into the documents that a write stores."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from corpus.document import tone_of
from corpus.tone import Tone
from engine.connection import Json
from engine.store import IndexVersion, Store
from indexer.stories.lookups import lookup
from indexer.stories.reach import ReachOfWrite
from indexer.tones.corrections import IS_CORRECTED, IS_NAMED, Correction, tone_after
from indexer.tones.models import SHIPPED, model_name, model_of
from indexer.writing.prepared import Prepared


class ToneStamps:
    """A `Stamper`, made before a write for the stories as they will be after it."""

    def __init__(
        self,
        store: Store,
        index: IndexVersion,
        placed: Mapping[str, int],
        arriving: Collection[Prepared],
        deleted: Collection[str],
    ) -> None:
        self._store, self._index, self._placed = store, index.name, placed
        self._own_model = None if model_name(index) == SHIPPED else model_of(store, index)
        self._own_tones = self._guess_anew(arriving)
        self._reach: ReachOfWrite[Correction] | None = None
        if store.is_used(Correction.KIND):  # Or else nobody has ever corrected a tone.
            self._reach = ReachOfWrite(store, Correction, index.name, placed, deleted, ["tone"])

    def stamp(self, placed: Prepared) -> Prepared:
        """Articles are prepared with the shipped model, so most stay as they are."""
        reach = self._reach
        if reach and (tone := tone_after(reach.of_article(placed.id, self._placed[placed.id]))):
            corrected = {"tone": tone, "tone_by": "person"}
            return placed.amended(corrected | {"in_correction": reach.names(placed.id)})
        if not self._own_model:
            return placed
        tones = self._own_tones if placed.id in self._own_tones else self._guess_anew([placed])
        return placed.amended(tones[placed.id])

    def outdated(self) -> set[str]:
        """After the write: the other articles whose story has gained or lost a correction."""
        if not (reach := self._reach):
            return set()
        outdated = set()
        for article_id, document in reach.bystanders.items():
            tone = tone_after(reach.of_article(article_id, document["story"]))
            if not (reach.names(article_id) and tone == document["tone"]):
                outdated.add(article_id)
        stories_by_tone: dict[Tone | None, list[int]] = defaultdict(list)
        for story in reach.stories:
            stories_by_tone[tone_after(reach.of_story(story))].append(story)
        for tone, stories in stories_by_tone.items():
            found = lookup(self._store.engine, self._index, "story", stories, ["id"], _unlike(tone))
            outdated.update(document["id"] for document in found)
        return outdated

    def _guess_anew(self, batch: Collection[Prepared]) -> dict[str, Json]:
        if not self._own_model:
            return {}
        articles = [each.article() for each in batch]
        guessed = zip(articles, self._own_model.guesses(articles), strict=True)
        return {article.id: tone_of(article, guess) for article, guess in guessed}


def _unlike(tone: Tone | None) -> Json:
    """Unnamed articles that are not stamped as this correction of their story demands."""
    if tone is None:
        return {"bool": {"filter": IS_CORRECTED, "must_not": IS_NAMED}}
    stamped = {"bool": {"filter": [IS_CORRECTED, {"term": {"tone": tone}}]}}
    return {"bool": {"must_not": [IS_NAMED, stamped]}}

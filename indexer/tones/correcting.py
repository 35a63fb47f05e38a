"""Correcting the tone of an article or of its story, and taking that back."""

from corpus.article import key_of
from corpus.tone import Tone
from engine.records import Records
from engine.store import Store
from indexer.stories.lookups import lookup, story_of
from indexer.stories.reach import Reach, Scope, names_for, release
from indexer.tones.corrections import IS_CORRECTED, Correction
from indexer.writing.index_writer import IndexWriter
from indexer.writing.turns import write_turn


def correct_tone(store: Store, article_id: str, tone: Tone, scope: Scope = "article") -> None:
    """Replaces an earlier correction of the same scope."""
    with write_turn(store) as writer:
        story = story_of(store, article_id)
        named = names_for(store, article_id, story, scope)
        record_id = f"story-{writer.turn}" if scope == "story" else _own_id(article_id)
        writer.confirm_sole_writer()
        Records(store, Correction).put(
            Correction(id=record_id, tone=tone, scope=scope, articles=named, turn=writer.turn)
        )
        if scope == "story":
            _release(writer, story)
        writer.regroup(named)


def take_back_correction(store: Store, article_id: str, scope: Scope = "article") -> None:
    """One of the other scope stays. Where there is none to take back, nothing changes."""
    with write_turn(store) as writer:
        story = story_of(store, article_id)
        writer.confirm_sole_writer()
        if scope == "article":
            Records(store, Correction).remove(_own_id(article_id))
            writer.regroup([article_id])
        else:
            _release(writer, story)
            found = lookup(store.engine, writer.index.name, "story", [story], ["id"], IS_CORRECTED)
            writer.regroup([document["id"] for document in found])


def _own_id(article_id: str) -> str:
    return f"article-{key_of(article_id):016x}"


def _release(writer: IndexWriter, story: int) -> None:
    """End the story's earlier corrections."""
    for correction in Reach.in_story(writer.store, Correction, story).of_story(story):
        if correction.turn < writer.turn:
            release(writer.store, correction, story)

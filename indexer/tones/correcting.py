"""Correcting the tone of an article or of its story, and taking that back."""

from corpus.article import key_of
from corpus.tone import Tone
from engine.records import Records
from engine.store import Store
from indexer.index_writer import IndexWriter
from indexer.lookups import lookup
from indexer.stories import story_of
from indexer.tones.corrections import IS_CORRECTED, Correction, Scope, reach_in_story
from indexer.turns import write_turn

# Every write to a corrected story reads the names. The other copies take the tone from these.
MAX_NAMED = 1_000


def correct_tone(store: Store, article_id: str, tone: Tone, scope: Scope = "article") -> None:
    """Replaces an earlier correction of the same scope."""
    with write_turn(store) as writer:
        story = story_of(store, article_id)
        named = {article_id}
        record_id = _own_id(article_id)
        if scope == "story":
            named |= _earliest_of(writer, story)
            record_id = f"story-{writer.turn}"
        writer.confirm_sole_writer()
        Records(store, Correction).put(
            Correction(
                id=record_id, tone=tone, scope=scope, articles=sorted(named), turn=writer.turn
            )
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


def _earliest_of(writer: IndexWriter, story: int) -> set[str]:
    query = {"term": {"story": story}}
    body = {"query": query, "sort": ["oldest", "key"], "size": MAX_NAMED - 1, "_source": False}
    return {
        hit["_id"] for hit in writer.store.engine.search(writer.index.name, body)["hits"]["hits"]
    }


def _release(writer: IndexWriter, story: int) -> None:
    """End the story's earlier corrections. They still hold for what has left it since."""
    records = Records(writer.store, Correction)
    for correction in reach_in_story(writer.store, story).corrections:
        if correction.scope == "story" and correction.turn < writer.turn:
            # Deleted articles are dropped too, or importing one again would revive the correction.
            stored = writer.store.engine.get(writer.index.name, correction.articles, ["story"])
            if elsewhere := [id_ for id_, each in stored.items() if each["story"] != story]:
                records.put(correction.but(articles=elsewhere))
            else:
                records.remove(correction.id)

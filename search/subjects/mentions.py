"""What one article says of the subjects, with where each judgement comes from."""

from pydantic import Field

from corpus.document import article_in
from corpus.errors import NotFound
from engine.store import Store
from indexer.stories.reach import Reach, Scope
from indexer.subjects.records import MentionCorrection, corrected, find_subject, roster_of
from indexer.subjects.verdicts import MentionView
from phrases import say


class ArticleMention(MentionView):
    subject: str = Field(description="The subject's id.")
    name: str
    scope: Scope | None = Field(description="Of the last correction that reaches it, if any does.")
    articles: int = Field(description="In the story; a correction of it reaches them all.")


def mentions_of(store: Store, article_id: str) -> list[ArticleMention]:
    """Judged now, so an article that still waits is shown as it will be stamped."""
    index = store.index("articles")
    if not (
        document := store.engine.get(index, [article_id] if article_id else []).get(article_id)
    ):
        raise NotFound(say("article_error.missing", id=article_id))
    roster, story = roster_of(store), document["story"]
    if not (guesses := roster.judge([article_in(document, store.zone)])[0].judgements):
        return []
    reaching = Reach.in_story(store, MentionCorrection, story).of_article(article_id, story)
    copies = store.engine.count(index, {"term": {"story": story}})
    mentions = []
    for subject_id, guess in guesses.items():
        corrections = [each for each in reaching if each.subject == subject_id]
        verdict, evidence, by = corrected(guess, corrections)
        mentions.append(
            ArticleMention(
                **verdict._asdict(),
                evidence=evidence,
                by=by,
                subject=subject_id,
                name=roster.subjects[subject_id].name,
                scope=corrections[-1].scope if corrections else None,
                articles=copies,
            )
        )
    return mentions


def explain_mention(store: Store, subject_id: str, article_id: str) -> ArticleMention:
    subject = find_subject(store, subject_id)
    for mention in mentions_of(store, article_id):
        if mention.subject == subject.id:
            return mention
    raise NotFound(say("subject_error.not_mentioned", id=article_id, name=subject.name))

"""Routes for subjects, and for correcting what an article says of one."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from corpus.mentions import Risk, Role
from corpus.tone import Tone
from indexer.stories.reach import Scope
from indexer.subjects.correcting import correct_mention, take_back_mention
from monitoring.monitors import delete_subject
from search.subjects import keeping
from search.subjects.keeping import Naming, SubjectList, SubjectView
from search.subjects.mentions import ArticleMention, explain_mention, mentions_of
from search.subjects.previews import SubjectPreview, preview_subject
from workbench.dependencies import CurrentService, VersionRead

router = APIRouter(prefix="/api", tags=["subjects"])


class MentionList(BaseModel):
    mentions: list[ArticleMention]


class MentionChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Role | None = None
    tone: Tone | None = None
    risk: Risk | None = Field(default=None, description="It makes the tone negative.")
    scope: Scope = Field(default="article", description="`story` includes later copies.")


@router.get("/subjects")
def list_subjects(service: CurrentService) -> SubjectList:
    """The last changed comes first."""
    return SubjectList(subjects=keeping.show_subjects(service))


@router.post("/subjects", status_code=201)
def create_subject(service: CurrentService, naming: Naming) -> SubjectView:
    """Its newest articles are judged before the answer, and the others by a job."""
    return keeping.create_subject(service, naming.names)


@router.post("/subjects/preview")
def preview(service: CurrentService, naming: Naming) -> SubjectPreview:
    """Real mentions of these names, with aliases and excluded phrases to consider."""
    return preview_subject(service, naming.names)


@router.get("/subjects/{subject_id}")
def get_subject(service: CurrentService, subject_id: str) -> SubjectView:
    return keeping.show_subject(service, subject_id)


@router.put("/subjects/{subject_id}")
def change_subject(
    service: CurrentService, subject_id: str, naming: Naming, as_read: VersionRead
) -> SubjectView:
    """Replace its names. Its articles are judged again, and corrections stay."""
    return keeping.change_subject(service, subject_id, naming.names, as_read)


@router.delete("/subjects/{subject_id}", status_code=204)
def remove_subject(service: CurrentService, subject_id: str) -> None:
    """With its corrections. It is refused while a monitor watches the subject."""
    delete_subject(service, subject_id)


@router.get("/subjects/{subject_id}/mentions/{article_id:path}")
def get_mention(service: CurrentService, subject_id: str, article_id: str) -> ArticleMention:
    return explain_mention(service.store, subject_id, article_id)


@router.put("/subjects/{subject_id}/mentions/{article_id:path}")
def set_mention(
    service: CurrentService, subject_id: str, article_id: str, choice: MentionChoice
) -> ArticleMention:
    """Correct the role, tone or risk for this subject alone. What is left out stays."""
    correct_mention(service.store, subject_id, article_id, **dict(choice))
    return explain_mention(service.store, subject_id, article_id)


@router.delete("/subjects/{subject_id}/mentions/{article_id:path}")
def unset_mention(
    service: CurrentService, subject_id: str, article_id: str, scope: Scope = "article"
) -> ArticleMention:
    """Take back the article's own corrections for this subject, or its story's."""
    take_back_mention(service.store, subject_id, article_id, scope)
    return explain_mention(service.store, subject_id, article_id)


@router.get("/articles/{article_id:path}/mentions")
def list_mentions(service: CurrentService, article_id: str) -> MentionList:
    """What the article says of each subject that it names."""
    return MentionList(mentions=mentions_of(service.store, article_id))

"""The constants of recommendation, set through `TINGCHAO_RECOMMEND__*`.

Those of a `Pace` follow the site's traffic: each build chooses them, in `tuning.py`.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

Strategy = Literal["auto", "mlt", "keywords", "cf", "trending"]
Factor = Literal["profile", "behaviour", "recency", "activity", "proximity"]
EXPERIMENT_NAME = r"^[\w.-]{1,100}$"


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ActionWeights(_Section):
    view: PositiveFloat = 1
    like: PositiveFloat = 2
    bookmark: PositiveFloat = 3
    comment: PositiveFloat = 4
    follow: PositiveFloat = 5
    share: PositiveFloat = 6


class Experiment(_Section):
    name: str = Field(pattern=EXPERIMENT_NAME, description="A new name deals readers anew.")
    arms: dict[Strategy, PositiveInt] = Field(
        min_length=2, description="Each strategy with its share of the readers."
    )


class RecommendSettings(_Section):
    track_readers: bool = Field(default=True, description="The pages record views and bookmarks.")
    experiment: Experiment | None = Field(default=None, description="The running A/B test.")

    factors: frozenset[Factor] = Field(
        default=frozenset(get_args(Factor)), description="The factors of `cf` that are in use."
    )
    weights: ActionWeights = Field(default=ActionWeights(), description="Each action's weight.")
    profile_floor: float = Field(
        default=2, ge=0, description="Added to the values that two profiles share in a field."
    )
    recency_scale: float = Field(default=1, gt=0, description="The recency of an action just now.")
    half_life_hours: float = Field(
        default=12, gt=0, description="Recency halves in this time. Unset: each build chooses."
    )
    activity_base: float = Field(default=2, gt=1, description="The base of activity's logarithm.")
    activity_offset: float = Field(default=1, ge=0, description="Added to that logarithm.")
    backward_share: float = Field(
        default=0.3, gt=0, le=1, description="Proximity's share for a story that was read first."
    )
    popular_after: int = Field(
        default=1000, ge=1, description="A story with more readers than this is damped."
    )
    damping: float = Field(default=0.5, ge=0, le=2, description="The exponent of that damping.")

    history: int = Field(
        default=200, ge=2, le=1000, description="How far back a reader's list is paired."
    )
    max_steps: int = Field(
        default=20, ge=1, description="Stories further apart in a reader's list make no pair."
    )
    neighbours: int = Field(
        default=50, ge=1, le=500, description="The neighbours that a build keeps for each story."
    )
    live_days: float = Field(
        default=3, ge=0, description="The live path looks back this long before the last build."
    )
    live_readers: int = Field(
        default=100, ge=1, le=1000, description="The live path follows a story's latest readers."
    )
    live_share: float | None = Field(
        default=None, ge=0, le=1, description="The live path's fixed share. Unset: merge by decay."
    )

    trending_half_life_hours: float = Field(
        default=0.25, gt=0, description="Trending's shortest half-life. Unset: each build chooses."
    )
    interest_half_life_days: float = Field(
        default=7, gt=0, description="An article's part in a reader's interests halves in this."
    )
    cf_evidence: float = Field(
        default=4,
        gt=0,
        description="The support that gives `cf` half the say. Unset: each build chooses.",
    )
    trending_evidence: float = Field(
        default=20, gt=0, description="The recent readers at which trending gets half its say."
    )
    content_weight: float = Field(
        default=0.03, ge=0, description="The say that content keeps however many readers there are."
    )
    min_readers: int = Field(
        default=4, ge=1, description="The readers that behaviour needs to count in `auto`."
    )
    crowd_readers: int = Field(
        default=100, ge=1, description="With this many readers in 30 days, single steps count too."
    )
    busy_visits: int = Field(
        default=1000,
        ge=0,
        description="With this many recent visits, a crowd's trends are related.",
    )

    @property
    def shortlist(self) -> int:
        """How many of a story's candidates have their profiles compared."""
        return 2 * self.neighbours


@dataclass(frozen=True)
class Pace:
    """Each field stands in for the setting of its name."""

    half_life_hours: float
    trending_half_life_hours: float
    cf_evidence: float

    def __str__(self) -> str:
        return ", ".join(f"{name}={value:g}" for name, value in vars(self).items())


def paced(settings: RecommendSettings, pace: Pace | None) -> RecommendSettings:
    """What the operator has set wins over what a build chose."""
    if pace is None:
        return settings
    free = {name: it for name, it in vars(pace).items() if name not in settings.model_fields_set}
    return settings.model_copy(update=free)

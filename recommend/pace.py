"""The constants that follow a site's traffic. Each build chooses them, in `tuning.py`."""

from dataclasses import dataclass

from recommend.settings import RecommendSettings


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

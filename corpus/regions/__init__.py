"""China's provinces, cities and counties, and the wordings by which a text names one."""

from corpus.regions.divisions import Region, provinces, region_named
from corpus.regions.wordings import Wording, wordings_of

__all__ = ["Region", "Wording", "provinces", "region_named", "wordings_of"]

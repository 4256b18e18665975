"""A cohort in memory, and the checks that every table passes on its way in."""

from omitype.cohort.genome import Genome
from omitype.cohort.tables import Cohort, Views, position_notices

__all__ = ["Cohort", "Genome", "Views", "position_notices"]

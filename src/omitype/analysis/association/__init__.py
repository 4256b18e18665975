"""Subtypes against clinical variables, and against technical ones that could confound them."""

from omitype.analysis.association.confounders import batch_notice, followed_batches
from omitype.analysis.association.summary import compare_clinical, count_enriched

__all__ = ["batch_notice", "compare_clinical", "count_enriched", "followed_batches"]

"""What the subtypes mean, a topic at a time; topics.py lists them. These functions give tables, and work alone."""

from omitype.analysis.agreement.summary import compare_with_truth, known_subtypes
from omitype.analysis.association import batch_notice, compare_clinical, count_enriched, followed_batches
from omitype.analysis.expression import find_expression
from omitype.analysis.findings import Findings
from omitype.analysis.markers import find_markers
from omitype.analysis.networks import find_networks
from omitype.analysis.omics import labelled_omics
from omitype.analysis.pathways import find_pathways
from omitype.analysis.structure import describe_structure
from omitype.analysis.survival import compare_survival

__all__ = [
    "Findings",
    "batch_notice",
    "compare_clinical",
    "compare_survival",
    "compare_with_truth",
    "count_enriched",
    "describe_structure",
    "find_expression",
    "find_markers",
    "find_networks",
    "find_pathways",
    "followed_batches",
    "known_subtypes",
    "labelled_omics",
]

"""What a topic is, and the one list of them. docs/adding-a-section.md shows how to add one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from omitype.analysis.context import Context
    from omitype.analysis.findings import Findings
    from omitype.figures.chart import Chart, Tables
    from omitype.report.blocks import Results, Section

# The page of `omitype run` and `omitype report`, of `omitype compare`, or of `omitype predict`.
Page = Literal["subtypes", "comparison", "validation"]

# Fewer classified patients than this are no cohort.
MIN_CLASSIFIED = 10

# In the order of analysis and of the page. They are listed by name, so that a fit alone does not load matplotlib.
REGISTRY: list[tuple[str, Sequence[Page]]] = [
    ("omitype.analysis.palette:PALETTE", ["subtypes", "validation"]),
    ("omitype.analysis.cards.topic:CARDS", ["subtypes"]),
    ("omitype.analysis.lookup.topic:LOOKUP", ["subtypes"]),
    ("omitype.analysis.comparison.topic:COMPARISON", ["comparison"]),
    ("omitype.analysis.replication.topic:CLASSIFICATION", ["validation"]),
    ("omitype.analysis.replication.topic:REPRODUCIBILITY", ["validation"]),
    ("omitype.analysis.overview.topic:COHORT", ["subtypes", "comparison"]),
    ("omitype.analysis.structure.topic:STRUCTURE", ["subtypes"]),
    ("omitype.analysis.tree.topic:TREE", ["subtypes"]),
    ("omitype.analysis.revision:REVISION", ["subtypes"]),
    ("omitype.analysis.survival.topic:SURVIVAL", ["subtypes", "validation"]),
    ("omitype.analysis.association.topic:CLINICAL", ["subtypes", "validation"]),
    ("omitype.analysis.discovery:DISCOVERY", ["validation"]),
    ("omitype.analysis.agreement.topic:AGREEMENT", ["subtypes", "validation"]),
    ("omitype.analysis.markers.topic:MARKERS", ["subtypes"]),
    ("omitype.analysis.markers.genes_topic:GENES", ["subtypes"]),
    ("omitype.analysis.genome.topic:GENOME", ["subtypes"]),
    ("omitype.analysis.across.topic:ACROSS", ["subtypes"]),
    ("omitype.analysis.pathways.topic:PATHWAYS", ["subtypes"]),
    ("omitype.analysis.networks.topic:NETWORKS", ["subtypes"]),
    ("omitype.analysis.microenvironment.topic:MICROENVIRONMENT", ["subtypes"]),
    ("omitype.analysis.known.topic:KNOWN", ["subtypes"]),
    ("omitype.analysis.drugs.topic:DRUGS", ["subtypes"]),
    ("omitype.analysis.classifier:CLASSIFIER", ["subtypes"]),
    ("omitype.analysis.overview.topic:NOTES", ["validation"]),
]


@dataclass(frozen=True)
class Topic:
    """One subject of the report, from its analysis to its references.

    Attributes
    ----------
    name
        Its key in the summary's `skipped` and `failed`.
    analyse
        Makes its tables. A topic without one shows the tables of the fit, or of the command.
    charts
        Functions that each yield the figures that some tables allow.
    methods
        Yields the sentences of its paragraph in Methods, and a `Citation` for each work that they rest on.
    per_patient
        Its analysis makes sense for a few classified patients, who are no cohort.
    stands_alone
        Its analysis may run beside the others: on the page "subtypes" it reads none of their tables, nor they its.
    """

    name: str
    sections: Sequence["Section"]
    analyse: Callable[["Context"], "Findings"] | None = None
    charts: Sequence[Callable[["Tables"], Iterable["Chart"]]] = ()
    methods: Callable[["Results"], Iterable[str]] = lambda results: ()
    per_patient: bool = False
    stands_alone: bool = False


def topics(page: Page | None = None) -> list[Topic]:
    """The topics of one page, or of all."""
    return [resolve_name(name) for name, pages in REGISTRY if page is None or page in pages]

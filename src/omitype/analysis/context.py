"""What a topic's analysis is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from omitype.analysis.expression import GeneTable, find_expression
from omitype.analysis.genome.loci import CopyNumber, find_copy_number
from omitype.analysis.omics import LabelledOmics, labelled_omics
from omitype.clinical.variables import Clinical
from omitype.cohort import Cohort
from omitype.core.labels import UNCLASSIFIED, as_groups, restricted
from omitype.preprocess import ViewOptions
from omitype.subtyping.subtypes import Subtyping

if TYPE_CHECKING:
    from omitype.io.drug_screen import DrugScreen
    from omitype.model import Model, Prediction
    from omitype.settings.values import Settings


@dataclass(frozen=True)
class Validation:
    """A model's calls in a second cohort, with the tables and the main survival test of the result around the model."""

    model: "Model"
    prediction: "Prediction"
    discovery: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    discovery_test: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Context:
    """A cohort, its subtypes and the user's choices.

    Attributes
    ----------
    subtyping
        The fit's embedding and tables. Labels from another tool come with neither.
    options
        Every setting of the run.
    gene_sets
        The user's own collections: by collection name, then by set name, the genes.
    validation
        Given by `predict` alone.
    features
        By omics, the user's own list of features.
    templates, drug_screen
        As read from `--templates` and `--drug-screen`.
    tables
        Filled as the topics run, so that each can read the tables of those before it, unless they stand alone.
    """

    cohort: Cohort
    subtyping: Subtyping
    clinical: Clinical | None
    options: "Settings"
    gene_sets: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    validation: Validation | None = None
    features: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    templates: pd.DataFrame | None = None
    drug_screen: "DrugScreen | None" = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)

    @property
    def seed(self) -> int:
        return self.options.seed

    @property
    def view_options(self) -> dict[str, ViewOptions]:
        """By omics, the preprocessing that the user chose."""
        return {
            name: ViewOptions(**omics.model_dump(exclude_none=True))
            for name, omics in self.options.omics.items()
            if name in self.cohort.views
        }

    @cached_property
    def labels(self) -> pd.Series:
        """The subtype of each patient who has one and has omics: categorical, and sorted by sample."""
        given = self.subtyping.subtypes["subtype"]
        return restricted(as_groups(given[given != UNCLASSIFIED]), self.cohort.samples)

    @cached_property
    def omics(self) -> list[LabelledOmics]:
        """Every feature of each omics, on its analysis scale. The topics share its statistics."""
        return labelled_omics(self.cohort, self.labels, self.view_options)

    @cached_property
    def copy_number(self) -> CopyNumber | None:
        """The copy number, placed on the genome."""
        return find_copy_number(self.omics, self.cohort.genome)

    @cached_property
    def expression(self) -> GeneTable | None:
        """The mRNA, or else the protein, by human gene symbol. Without either, skip with `NO_EXPRESSION`."""
        return find_expression(self.omics)

"""STRING among the measured genes, and what a list of genes makes of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omitype.analysis.permutation import never_zero
from omitype.core import genes, knowledge

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Graph:
    """`links` is `genes` x `genes`, symmetric, with 1 for a link."""

    genes: pd.Index
    links: "csr_array"

    @classmethod
    def of_string(cls, measured: pd.Index) -> "Graph":
        """The measured genes that are linked to another, under today's symbols."""
        from scipy.sparse import csr_array

        spelling, spellings = pd.factorize(knowledge.table("ppi_string")[["a", "b"]].to_numpy(dtype=object).ravel())
        ends = measured.get_indexer(genes.symbols(pd.Index(spellings)))[spelling].reshape(-1, 2)
        ends = ends[(ends >= 0).all(axis=1) & (ends[:, 0] != ends[:, 1])]
        both_ways = (ends.ravel(), ends[:, ::-1].ravel())
        links = csr_array((np.ones(ends.size, dtype=bool), both_ways), shape=(len(measured), len(measured)))
        linked = np.flatnonzero(np.diff(links.indptr))
        return cls(measured[linked], links[linked][:, linked].astype(np.int32))

    @cached_property
    def degree(self) -> np.ndarray:
        return np.diff(self.links.indptr).astype(int)

    def among(self, markers: pd.Index) -> pd.DataFrame:
        """For each marker, its `partners` among the others, beside the number that its `degree` would lead to.

        A link ends on a marker as often as the markers' share of all links' ends. So neither a gene with partners
        everywhere, nor a list of well-studied genes, makes a hub.
        """
        from scipy.special import bdtrc

        nodes = self.genes.get_indexer(markers)
        inside, degree = self.links[nodes][:, nodes].toarray() > 0, self.degree[nodes]
        n_partners = inside.sum(axis=1)
        share = (degree.sum() - degree) / (self.degree.sum() - degree)
        columns = {
            "gene": markers.to_numpy(),
            "rank": np.arange(len(nodes)) + 1,
            "degree": degree,
            "n_partners": n_partners,
            "expected": degree * share,
            "p": never_zero(bdtrc(n_partners - 1, degree, share)),
            "partners": [", ".join(markers.to_numpy()[row]) for row in inside],
        }
        return pd.DataFrame(columns)

"""Self-expression: one matrix writes each patient's codes as a mixture of other patients', and is then clustered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from omitype.methods.classical.graph import levelled_over_omics, spectral_clusters, symmetrised
from omitype.methods.deep import Batch, Optimiser, Stage, Update, limited
from omitype.methods.deep.graphs.base import GraphMethod, GraphRecipe
from omitype.methods.deep.inputs import require_finite
from omitype.methods.partitions import group_means
from omitype.preprocess import Prepared

LEVELLED_LINKS = (
    "Links were scaled to a common mean whichever omics a pair shares, and any pair that shares none was linked "
    "through other patients."
)


@dataclass(frozen=True, kw_only=True)
class ExpressionRecipe(GraphRecipe):
    """The autoencoders train alone for `pretraining_epochs`; in `epochs` the coefficients do, at their own rate."""

    pretraining_epochs: int = limited(0, 1_000_000, whole=True)
    coefficient_rate: float = limited(1e-12, 1)


class ExpressionNetwork(nn.Module):
    """Autoencoders, and the patients x patients `coefficients` C. Its `forward` gives the links to cluster."""

    def __init__(self, start: np.ndarray) -> None:
        super().__init__()
        self.coefficients = nn.Parameter(torch.tensor(start, dtype=torch.float32))
        self.expressing = False

    def begin_expressing(self, losses: Tensor) -> bool:
        """The `before_epoch` of the stage in which decoders get the mixed codes."""
        self.expressing = True
        return True


def mixed(coefficients: Tensor, codes: Sequence[Tensor], present: Tensor) -> list[Tensor]:
    """For each omics, C times the codes of the patients who have it."""
    return [coefficients @ (own * has[:, None]) for own, has in zip(codes, present.T, strict=True)]


@dataclass(eq=False, repr=False, kw_only=True)
class ExpressionMethod(GraphMethod):
    """Spectral clustering of an `ExpressionNetwork`'s links, made symmetric and not negative."""

    pretraining_terms: ClassVar[tuple[str, ...]]

    pretraining_epochs: int | None = None
    coefficient_rate: float | None = None

    def _optimiser(self, network: Any) -> Optimiser:
        """Of the second stage."""
        raise NotImplementedError

    def _stages(self, network: ExpressionNetwork, inputs: Batch) -> list[Stage]:
        recipe = self.recipe()
        weights = recipe.weights_where()
        early = {term: weight for term, weight in weights.items() if term in self.pretraining_terms}
        expression = Update(weights, self._optimiser(network))
        return [
            Stage("pretraining", recipe.pretraining_epochs if early else 0, [Update(early)]),
            Stage("self-expression", recipe.epochs, [expression], network.begin_expressing),
        ]

    def _fit_embedding(self, data: Prepared, inputs: Batch) -> np.ndarray:
        links = symmetrised(require_finite(self.network_(inputs)).cpu().numpy())
        links = levelled_over_omics(np.maximum(links, 0), data.present)
        # A patient without any link would have no place in the embedding.
        self._labels, embedding = spectral_clusters(np.maximum(links, 1e-12), self.n_clusters, self.seed_)
        return embedding

    def _find_centres(self, embedding: np.ndarray) -> np.ndarray:
        return group_means(embedding, self._labels)

    def _assign(self, embedding: np.ndarray) -> np.ndarray:
        return self._labels

"""Stand-ins for missing omics, for the networks that join all omics before their first code."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from omitype.methods.deep.inputs import Batch
from omitype.methods.missing import BlockRegression
from omitype.preprocess.prepared import N_AXES

MISSING_INPUTS = "The inputs of a missing omics were predicted from the patient's other omics by ridge regression"


@dataclass(frozen=True)
class Axes:
    """An omics' inputs as at most `N_AXES` scores of total variance about 1, and back."""

    mean: np.ndarray
    loadings: np.ndarray
    scale: float

    @classmethod
    def fit(cls, inputs: np.ndarray) -> Self:
        """Learn from the patients who have the omics."""
        spread, loadings = float(np.sqrt(inputs.var(axis=0).sum())), np.eye(N_AXES, inputs.shape[1], dtype=np.float32)
        if inputs.shape[1] > N_AXES and spread:
            from sklearn.decomposition import PCA

            loadings = PCA(min(N_AXES, len(inputs)), svd_solver="randomized", random_state=0).fit(inputs).components_
        return cls(inputs.mean(axis=0), loadings[: inputs.shape[1]], spread or 1.0)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs @ self.loadings.T - self.mean @ self.loadings.T) / self.scale

    def inputs(self, scores: np.ndarray) -> np.ndarray:
        return self.scale * scores @ self.loadings + self.mean


@dataclass(frozen=True)
class Imputation:
    """Ridge regression among the omics' axes. A constant in place of one would group patients by what they lack."""

    axes: list[Axes]
    regression: BlockRegression

    @classmethod
    def fit(cls, cohort: Batch) -> Self:
        """Learn from a cohort, complete or not: new patients may lack what it has."""
        views, present = _arrays(cohort)
        axes = [Axes.fit(view[has]) for view, has in zip(views, present.T, strict=True)]
        scores = [each.scores(view) for each, view in zip(axes, views, strict=True)]
        return cls(axes, BlockRegression.fit(scores, present))

    def __call__(self, batch: Batch) -> Batch:
        """The batch with predictions in place of its zeros. `present` still tells them from measurements."""
        if batch.present.all():
            return batch
        views, present = _arrays(batch)
        joined = self.regression.complete([each.scores(v) for each, v in zip(self.axes, views, strict=True)], present)
        filled = [view.copy() for view in views]
        for number, (axes, view, lacks) in enumerate(zip(self.axes, filled, ~present.T, strict=True)):
            view[lacks] = axes.inputs(joined[np.ix_(lacks, self.regression.block_of_column == number)])
        return replace(batch, views=[torch.from_numpy(view).to(batch.present.device) for view in filled])


def _arrays(batch: Batch) -> tuple[list[np.ndarray], np.ndarray]:
    return [view.cpu().numpy() for view in batch.views], batch.present.cpu().numpy() > 0

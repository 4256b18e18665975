"""From prepared omics to batches of tensors on the device."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from omitype.core.errors import FitError
from omitype.methods.factors import whitened_blocks
from omitype.methods.scaling import Scaling
from omitype.preprocess import Prepared, View

# Outside training, patients pass through a network this many at a time.
CHUNK = 512
# Axes with more than this share of the first one's variance count about alike.
RIDGE = 0.05
# Among few patients all axes are strong and agree across views by chance, so the ridge is at least this over n.
FEW_PATIENTS = 10
# Keeps the codes where tanh is nearly linear.
INPUT_SCALE = 0.5


@dataclass(frozen=True)
class Projection:
    """Scores on the training cohort's principal axes, times `factors` that even out strong axes and fade noise."""

    mean: np.ndarray
    loadings: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit_all(cls, data: Prepared) -> dict[str, Self]:
        """One projection per omics."""
        projections, ridge = {}, max(RIDGE, FEW_PATIENTS / len(data))
        scale = INPUT_SCALE * (1 + ridge) ** 0.5
        for (name, view), block in zip(data.views.items(), whitened_blocks(data, ridge), strict=True):
            factors = np.linalg.norm(block, axis=0) / np.maximum(np.linalg.norm(view.axes.scores, axis=0), 1e-12)
            projections[name] = cls(view.axes.mean, view.axes.loadings, scale * factors)
        return projections

    def __call__(self, view: View) -> np.ndarray:
        return (view.matrix @ self.loadings - self.mean @ self.loadings) * self.factors

    def of_training_view(self, view: View) -> np.ndarray:
        """The same, from the scores that the fitted view already has."""
        return view.axes.scores * self.factors


@dataclass(frozen=True)
class Batch:
    """Some or all patients of a cohort, on the device.

    Attributes
    ----------
    views
        Per omics, patients x axes or features, with zeros for the patients who lack it.
    present
        Patients x omics: 1 where the patient has the omics, and otherwise 0.
    rows
        The patients' positions in the cohort.
    """

    views: list[Tensor]
    present: Tensor
    rows: Tensor

    @classmethod
    def gather(
        cls, data: Prepared, scalings: Mapping[str, Scaling], widths: Sequence[int], device: torch.device
    ) -> Self:
        """All patients, in the omics named in `scalings`, which the whole cohort may lack."""
        views = [np.zeros((len(data), width), dtype=np.float32) for width in widths]
        present = np.zeros((len(data), len(scalings)), dtype=np.float32)
        for column, (name, scaling) in enumerate(scalings.items()):
            if (view := data.views.get(name)) is not None:
                views[column][view.rows], present[view.rows, column] = scaling(view), 1
        *tensors, mask = (torch.from_numpy(array).to(device) for array in (*views, present))
        return cls(tensors, mask, torch.arange(len(data), device=device))

    @property
    def widths(self) -> list[int]:
        return [view.shape[1] for view in self.views]

    def __len__(self) -> int:
        return len(self.present)

    def take(self, rows: np.ndarray | Tensor) -> "Batch":
        """The patients at these positions."""
        index = torch.as_tensor(rows, device=self.present.device)
        return Batch([view[index] for view in self.views], self.present[index], self.rows[index])


def require_finite(codes: Tensor) -> Tensor:
    """The same codes."""
    if not codes.isfinite().all():
        raise FitError("The network's codes are not finite. Lower learning_rate, and check the data's scale.")
    return codes

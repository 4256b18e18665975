"""How much of a genome is altered. Hypermutated tumours share few mutations, so only their count makes them alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from omitype.preprocess import View
from omitype.preprocess.copy_number import neutral_copy_number

# Of the variance of the log burden beyond counting noise: less is ignored, and more earns no more weight.
MIN_VARIANCE, MAX_VARIANCE = 0.25, 2.0
# The share of a genome that noise alone seems to alter.
COPY_NUMBER_FLOOR = 0.01
# Where more patients have no mutation at all, they would pass for a group with a gap around it.
MAX_SHARE_WITHOUT = 0.05
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Burden:
    """The log burden of mutations or copy-number changes, as a view that weighs as much as the burden varies."""

    of_copy_number: bool
    mean: float
    spread: float
    weight: float

    @classmethod
    def fit(cls, name: str, view: View) -> Self | None:
        """None for an omics that has no burden, or in which it is much the same for everyone."""
        of_copy_number = neutral_copy_number(name, view.kind, view.sampled_values()) is not None
        if not (of_copy_number or view.is_discrete):
            return None
        counts, floor = _counts(view.values, of_copy_number)
        logs = np.log(counts + floor)
        variance = float(logs.var() - np.mean(counts / (counts + floor) ** 2))
        if variance < MIN_VARIANCE or (not of_copy_number and np.mean(counts < 0.5) > MAX_SHARE_WITHOUT):
            return None
        return cls(of_copy_number, float(logs.mean()), float(logs.std()), view.weight * min(variance, MAX_VARIANCE))

    def __call__(self, view: View) -> View:
        counts, floor = _counts(view.values, self.of_copy_number)
        scores = ((np.log(counts + floor) - self.mean) / self.spread).astype(np.float32)[:, None]
        return View("continuous", view.rows, scores, scores, self.weight)


def _counts(values: np.ndarray, of_copy_number: bool) -> tuple[np.ndarray, float]:
    """Each patient's altered features, and what to add before taking logarithms."""
    if not of_copy_number:
        # Each gene counts between a half and one and a half, or the steps between whole numbers would pass for gaps.
        return np.clip(values, 0, 1) @ (0.5 + np.arange(1, values.shape[1] + 1) * _GOLDEN_RATIO % 1), 1.0
    # From the patient's own median, so that a doubled genome is not altered everywhere.
    changes = np.minimum(np.abs(values - np.median(values, axis=1, keepdims=True)), 1)
    return changes.sum(axis=1), max(1.0, COPY_NUMBER_FLOOR * values.shape[1])

"""The omics under several weightings of their features. No one weighting suits every cohort, so all of them vote."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from omitype.core.parallel import map_tasks
from omitype.methods.consensus.burden import Burden
from omitype.preprocess import Prepared, View, ViewOptions
from omitype.preprocess.transform import pull_in_outliers
from omitype.preprocess.winsorising import winsorised_moments

# The power of its standard deviation that weighs a feature, and how many of the most variable count.
WEIGHTINGS = ((0, None), (1, None), (1, 1000), (1, 250))
# A median skewness above this marks z-scores of values that were never logged.
UNLOGGED_SKEWNESS = 1.5
# Added before the logarithm, in multiples of the median's height above the floor.
PSEUDOCOUNT = 0.3
CLIP = ViewOptions().clip
# No omics of a user can have such a name.
BURDEN_SUFFIX = "\0burden"


@dataclass(frozen=True)
class Logarithm:
    """Puts z-scores of unlogged values on a log scale, taking each feature's lowest value for its zero."""

    floor: np.ndarray
    unit: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        floor = values.min(axis=0)
        height = np.median(values, axis=0) - floor
        return cls(floor, np.maximum(np.where(height > 0, height, values.mean(axis=0) - floor), 1e-9))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.log2(np.maximum(values - self.floor, 0) / self.unit + np.float32(PSEUDOCOUNT))


@dataclass(frozen=True)
class Spreads:
    """How much each feature of one omics varies on the analysis scale, which z-scores hide."""

    logarithm: Logarithm | None
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, view: View) -> Self:
        logarithm = Logarithm.fit(view.values) if _is_unlogged(view) else None
        values = logarithm(view.values) if logarithm else view.values
        centre, spread = winsorised_moments(values, CLIP)
        return cls(logarithm, centre, np.where(values.max(axis=0) > values.min(axis=0), spread, np.float32(1e-9)))

    def __call__(self, view: View) -> list[View]:
        """The omics under each of `WEIGHTINGS`. Those that come to the same are one view, and share its axes."""
        scores, views = view.matrix, {(0, len(self.spread)): view}
        if self.logarithm:
            scores, views = np.clip((self.logarithm(view.values) - self.centre) / self.spread, -CLIP, CLIP), {}
        settings = [(power, min(width or len(self.spread), len(self.spread))) for power, width in WEIGHTINGS]
        for power, width in set(settings) - set(views):
            columns = np.sort(np.argsort(-self.spread, kind="stable")[:width])
            weights = self.spread[columns] ** power
            matrix = scores[:, columns] * (weights / np.sqrt(np.mean(weights**2)))
            pull_in_outliers(matrix, CLIP)
            views[power, width] = View(view.kind, view.rows, matrix, matrix, view.weight)
        return [views[setting] for setting in settings]


@dataclass(frozen=True)
class Weighting:
    """Learns from one cohort how to weigh its features, and then weighs any patients alike."""

    spreads: Mapping[str, Spreads]
    burdens: Mapping[str, Burden]

    @classmethod
    def fit(cls, data: Prepared) -> Self:
        views = {name: view for name, view in data.views.items() if not view.is_discrete}
        spreads = dict(zip(views, map_tasks(Spreads.fit, list(views.values()), "Weighing features"), strict=True))
        burdens = {name: burden for name, view in data.views.items() if (burden := Burden.fit(name, view))}
        return cls(spreads, burdens)

    def __call__(self, data: Prepared) -> list[Prepared]:
        """The cohort under each of `WEIGHTINGS`, with a further view for each burden."""

        def weigh(name: str) -> list[View]:
            view = data.views[name]
            return self.spreads[name](view) if name in self.spreads else [view] * len(WEIGHTINGS)

        variants = {}
        weighed = map_tasks(weigh, list(data.views), "Weighing features")
        for (name, view), own in zip(data.views.items(), weighed, strict=True):
            variants[name] = own
            if name in self.burdens:
                variants[name + BURDEN_SUFFIX] = [self.burdens[name](view)] * len(WEIGHTINGS)
        return [
            Prepared(data.samples, dict(zip(variants, views, strict=True)))
            for views in zip(*variants.values(), strict=True)
        ]


def _is_unlogged(view: View) -> bool:
    if view.kind != "continuous":
        return False
    sampled = view.sampled_values().astype(np.float64)
    deviations = sampled - sampled.mean(axis=0)
    squares = np.square(deviations)
    skewness = (squares * deviations).mean(axis=0) / np.maximum(squares.mean(axis=0), 1e-30) ** 1.5
    return bool(np.median(skewness) > UNLOGGED_SKEWNESS)

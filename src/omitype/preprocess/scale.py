"""Recognise an omics' kind of values, and put them on a scale where differences are comparable."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omitype.preprocess.options import Kind, ViewOptions

BLOCK_CELLS = 2_000_000
# With fewer features, a patient's typical level is biology rather than depth.
MIN_DEPTH_FEATURES = 20
MAX_DEPTH_FEATURES = 2000
MIN_KIND_PATIENTS = 10


def column_blocks(values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield a few columns at a time, so that no step needs a second copy of a wide table."""
    width = max(2, BLOCK_CELLS // len(values))
    for start in range(0, values.shape[1], width):
        columns = slice(start, start + width)
        # One memory layout, so that sums round alike however the table was read.
        yield columns, np.ascontiguousarray(values[:, columns])


def column_means(values: np.ndarray) -> np.ndarray:
    """Means that skip missing values; 0 for a column that has none."""
    means = values.mean(axis=0)
    gaps = np.isnan(means)
    if gaps.any():
        partial = values[:, gaps]
        means[gaps] = np.nansum(partial, axis=0) / np.maximum((~np.isnan(partial)).sum(axis=0), 1)
    return means


def recognise_kind(values: np.ndarray) -> Kind:
    """Tell the kind of values from their range, and from whether they are whole numbers.

    Among many features, the one that is most extreme in each respect has no say.
    """
    spare = int(len(values) >= MIN_KIND_PATIENTS and values.shape[1] >= MIN_DEPTH_FEATURES)
    lows, highs = np.sort(np.fmin.reduce(values, axis=0)), -np.sort(-np.fmax.reduce(values, axis=0))
    spare *= int(not np.isnan(lows[spare]))
    low, high = float(lows[spare]), float(highs[spare])
    # cBioPortal has -1.5 among its calls, for a probable deep deletion.
    call = -1.5 if low >= -2 and high <= 2 else np.nan
    fractions = (((block > np.floor(block)) & (block != call)).any(axis=0) for _, block in column_blocks(values))
    whole = sum(map(np.count_nonzero, fractions)) <= spare
    if low >= 0 and high <= 1:
        # One gene with a count of two, as CEBPA has, is no yes-or-no. Calls are transformed alike.
        return "beta" if not whole else "calls" if highs[0] in range(2, 9) or lows[0] in (-1, -2) else "binary"
    if whole and max(high, -low) <= 8:
        return "calls"
    if whole and low >= 0:
        return "counts"
    if low >= 0 and high < 40:
        return "logged"
    mean = np.concatenate([column_means(block) for _, block in column_blocks(values)]).clip(low, high).mean()
    # Background subtraction and batch correction leave small negative values in unlogged data.
    slightly_negative = mean > 20 and -low < high / 20
    if high > max(100, 5 * mean) and (low >= 0 or slightly_negative):
        return "counts"
    # With a pseudocount under 1, every zero count sits at the same negative floor.
    if high < 40 and mean > 1 and np.count_nonzero(values == low) > max(10, values.size / 1000):
        return "logged"
    return "continuous"


@dataclass(frozen=True)
class Scale:
    """The analysis scale of one omics: log2 of depth-normalised counts, and other kinds as they are.

    Depth is a patient's median log2 ratio to `depth_reference`, the training cohort's mean log2 level of
    well-detected features. It needs no other patient, and any subset of those features will do.
    """

    kind: Kind
    depth_reference: pd.Series

    @classmethod
    def fit(cls, table: pd.DataFrame, options: ViewOptions) -> "Scale":
        """Learn the scale of a patients x features table."""
        values = table.to_numpy()
        kind = options.kind or recognise_kind(values)
        if kind not in ("counts", "logged") or not options.normalise_depth or table.shape[1] < MIN_DEPTH_FEATURES:
            return cls(kind, pd.Series([], dtype=np.float32))
        detected = np.concatenate([(block > 0).mean(axis=0) for _, block in column_blocks(values)])
        level = np.concatenate([column_means(block) for _, block in column_blocks(values)])
        threshold = min(0.9, np.sort(detected)[-MIN_DEPTH_FEATURES])
        chosen = top_features(table.columns, level, (detected >= threshold) & (detected > 0), MAX_DEPTH_FEATURES)
        logs = _positive_logs(kind, values[:, chosen])
        return cls(kind, pd.Series(column_means(logs), index=table.columns[chosen]))

    def depth(self, table: pd.DataFrame) -> np.ndarray:
        """Each patient's log2 depth relative to the reference; 0 where it cannot be told."""
        positions = table.columns.get_indexer(self.depth_reference.index)
        found = positions >= 0
        if not found.any():
            return np.zeros(len(table), dtype=np.float32)
        ratios = _positive_logs(self.kind, table.to_numpy()[:, positions[found]])
        ratios -= self.depth_reference.to_numpy()[found]
        ratios.sort(axis=1)
        # Missing values sort last, so the median sits in the middle of those before them.
        count = (~np.isnan(ratios)).sum(axis=1)
        rows = np.arange(len(ratios))
        return np.nan_to_num((ratios[rows, (count - 1) // 2] + ratios[rows, count // 2]) / 2)

    def apply(self, values: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Put some columns of a table on this scale. The result may be `values` itself."""
        if self.kind != "counts":
            return values
        scaled = np.maximum(values, 0) * np.exp2(-depth)[:, None]
        scaled += 1
        return np.log2(scaled, out=scaled)

    def blocks(self, table: pd.DataFrame) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield every feature on this scale, a few columns at a time. Missing values stay missing."""
        depth = self.depth(table)
        for columns, block in column_blocks(table.to_numpy()):
            yield columns, self.apply(block, depth)


def top_features(names: pd.Index, score: np.ndarray, eligible: np.ndarray, limit: int) -> np.ndarray:
    """Positions of the eligible features that score highest, in order of name; ties go by name too."""
    positions = np.flatnonzero(eligible)
    if 0 < limit < len(positions):
        positions = positions[score[positions] >= np.sort(score[positions])[-limit]]
    positions = positions[names[positions].argsort()]
    return positions[np.sort(np.argsort(-score[positions], kind="stable")[: limit or None])]


def _positive_logs(kind: Kind, values: np.ndarray) -> np.ndarray:
    positive = np.ascontiguousarray(np.where(values > 0, values, np.float32("nan")))
    return np.log2(positive) if kind == "counts" else positive

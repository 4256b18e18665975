"""The t test, AUC, mutual information and Fisher's exact test, for many features at once."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd

from omitype.analysis.agreement.summary import normalised_mutual_information
from omitype.analysis.permutation import fdr, never_zero

MIN_PATIENTS = 3
MAX_FDR = 0.05
MIN_AUC = 0.65


class Moments(NamedTuple):
    """Per feature: the number of known values, their mean, and their sum of squares about it.

    `size` is the number of patients, with a value or without.
    """

    n: np.ndarray
    mean: np.ndarray
    squares: np.ndarray
    size: int

    @property
    def well_measured(self) -> np.ndarray:
        """A protein seen in three patients on each side can separate them perfectly, and mean nothing."""
        return self.n >= max(MIN_PATIENTS, self.size / 2)


@dataclass(frozen=True)
class GroupStatistics:
    """Features x groups summaries, from which any contrast follows. `nmi` is per feature, `sizes` per group."""

    sizes: np.ndarray
    n: np.ndarray
    mean: np.ndarray
    squares: np.ndarray
    rank_sum: np.ndarray
    nmi: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, group: np.ndarray, k: int, *, with_nmi: bool = True) -> "GroupStatistics":
        """Summarise patients x features, skipping missing values."""
        by_feature = np.ascontiguousarray(values.T, dtype=np.float32)
        gaps = np.isnan(by_feature)
        members = np.eye(k)[group]
        # Any of the feature's own values as the origin keeps a constant feature exactly constant.
        origin = np.nan_to_num(np.fmax.reduce(by_feature, axis=1, keepdims=True)).astype(float)
        shifted = by_feature - origin
        sizes = members.sum(axis=0)
        n = np.tile(sizes, (len(shifted), 1))
        if gaps.any():
            shifted[gaps] = 0
            n -= gaps @ members
        mean = shifted @ members / np.maximum(n, 1)
        raw_squares = np.square(shifted, out=shifted) @ members
        squares = raw_squares - n * mean**2
        squares[squares < 1e-12 * raw_squares] = 0
        ranks, cell, rank_sum = _ranks(by_feature, gaps, group, k)
        nmi = _nmi(ranks, cell, gaps, k) if with_nmi else np.full(len(n), np.nan)
        return cls(sizes, n, mean + origin, squares, rank_sum, nmi)

    @classmethod
    def joined(cls, blocks: list["GroupStatistics"]) -> "GroupStatistics":
        per_feature = ([getattr(block, field.name) for block in blocks] for field in fields(cls)[1:])
        return cls(blocks[0].sizes, *map(np.concatenate, per_feature))

    def take(self, features: np.ndarray) -> "GroupStatistics":
        return GroupStatistics(self.sizes, *(getattr(self, field.name)[features] for field in fields(self)[1:]))

    def group(self, index: int) -> Moments:
        return Moments(self.n[:, index], self.mean[:, index], self.squares[:, index], self.sizes[index])

    def rest(self, *without: int) -> Moments:
        """Every group but these, pooled."""
        n, mean, squares = (np.delete(each, without, axis=1) for each in (self.n, self.mean, self.squares))
        total = n.sum(axis=1)
        pooled = np.einsum("ij,ij->i", n, mean) / np.maximum(total, 1)
        about_pooled = np.sum(squares + n * (mean - pooled[:, None]) ** 2, axis=1)
        return Moments(total, pooled, about_pooled, np.delete(self.sizes, without).sum())

    def auc(self, index: int) -> np.ndarray:
        """The chance that a patient of this group has a higher value than one of the rest; ties count half."""
        n = self.n[:, index]
        return (self.rank_sum[:, index] - n * (n + 1) / 2) / np.maximum(n * (self.n.sum(axis=1) - n), 1)

    def rank_sum_z(self) -> np.ndarray:
        """Features x groups: Wilcoxon's z against the rest. Ties would lessen the variance, so this errs safely."""
        n, total = self.n, self.n.sum(axis=1, keepdims=True)
        return (self.rank_sum - n * (total + 1) / 2) / np.sqrt(np.maximum(n * (total - n), 1) * (total + 1) / 12)

    def against_rest(self, index: int) -> pd.DataFrame:
        """One row per feature, with the columns of the `markers` table. Untestable features have no `auc`."""
        own, rest = self.group(index), self.rest(index)
        table = t_test(own, rest)
        auc = np.where(table["p"].notna(), self.auc(index), np.nan)
        table.insert(0, "mean", own.mean)
        table.insert(1, "mean_rest", rest.mean)
        table.insert(3, "auc", auc)
        # One wild value can pull the mean against the ranks; such a feature marks nothing.
        consistent = (auc > 0.5) == (table["difference"] > 0)
        table["significant"] = (table["fdr"] < MAX_FDR) & (np.abs(auc - 0.5) >= MIN_AUC - 0.5 - 1e-9) & consistent
        return table


def t_test(first: Moments, second: Moments) -> pd.DataFrame:
    """`difference`, Welch's `t` and `p_welch`, `p` and `fdr`. Constant features, and sparse ones, are not tested.

    `p` is the larger of Welch's and Student's. Among thousands of features, a small group is uniform in some by
    chance, which misleads Welch's test; and has an outlier in others, which misleads Student's.
    """
    from scipy.special import stdtr

    difference = first.mean - second.mean
    with np.errstate(divide="ignore", invalid="ignore"):
        a, b = (side.squares / (side.n - 1) / side.n for side in (first, second))
        total = first.n + second.n
        df = (a + b) ** 2 / (a**2 / (first.n - 1) + b**2 / (second.n - 1))
        t = difference / np.sqrt(a + b)
        # Two constant groups would give an infinite t; their variance taken together gives a modest one.
        rounding = 1e-12 * np.abs(first.mean)
        flat = np.sqrt(a + b) <= rounding
        t = np.where(flat, np.where(np.abs(difference) > rounding, np.sign(difference) * np.sqrt(total - 1), np.nan), t)
        df = np.where(flat, total - 2, df)
    t[~(first.well_measured & second.well_measured)] = np.nan
    p_welch = never_zero(2 * stdtr(df, -np.abs(t)))
    pooled, p = np.abs(student_t(first, second)), p_welch.copy()
    doubtful = pooled < np.abs(t)  # Elsewhere Student's p is the smaller, since it has more degrees of freedom.
    p[doubtful] = np.maximum(p[doubtful], 2 * stdtr(total[doubtful] - 2, -pooled[doubtful]))
    return pd.DataFrame({"difference": difference, "t": t, "p": p, "p_welch": p_welch, "fdr": fdr(p)})


def student_t(first: Moments, second: Moments) -> np.ndarray:
    """With a pooled variance, which a small group that happens to be uniform cannot shrink. NaN where not tested."""
    difference, total = first.mean - second.mean, first.n + second.n
    with np.errstate(divide="ignore", invalid="ignore"):
        # Two constant groups would give an infinite t.
        variance = np.maximum((first.squares + second.squares) / (total - 2), 1e-4 * difference**2)
        t = difference / np.sqrt(variance * total / (first.n * second.n))
    return np.where(first.well_measured & second.well_measured, t, np.nan)


def against_rest_weights(group: np.ndarray) -> np.ndarray:
    """Patients x groups: the weights that give each group's mean less that of the rest."""
    members = np.eye(group.max() + 1)[group]
    return members / members.sum(axis=0) - (1 - members) / (1 - members).sum(axis=0)


def subtype_fdr(p: np.ndarray, subtype: np.ndarray, family: np.ndarray | int = 0) -> np.ndarray:
    """The FDR over all the tests, but no less than the smallest that the subtype has alone, in any one `family`.

    Otherwise the real findings of other subtypes would let chance ones through for a subtype that has none.
    """
    tests = pd.DataFrame({"p": p, "subtype": subtype, "family": family})
    alone = tests.groupby(["subtype", "family"])["p"].transform(fdr)
    return np.maximum(fdr(p), alone.groupby(tests["subtype"]).transform("min").to_numpy(float))


def correlation_p(r: np.ndarray, df: np.ndarray) -> np.ndarray:
    """One-sided p that Pearson's r is above 0."""
    from scipy.special import stdtr

    return stdtr(df, -r * np.sqrt(df / np.maximum(1 - r**2, 1e-12)))


def two_sided_p(z: np.ndarray) -> np.ndarray:
    from scipy.special import ndtr

    return never_zero(2 * ndtr(-np.abs(z)))


def fisher_p(
    altered: np.ndarray, size: np.ndarray, all_altered: np.ndarray, total: np.ndarray, odds: np.ndarray | None = None
) -> np.ndarray:
    """Two-sided p of Fisher's exact test: `altered` of a group's `size`, and `all_altered` of `total` overall.

    `odds` are the odds ratios under the null hypothesis, where those are not 1.
    """
    from scipy.special import gammaln

    log_factorial = gammaln(np.arange(total.max(initial=0) + 1) + 1.0)
    log_odds = np.zeros(len(altered)) if odds is None else np.log(odds)
    columns = np.column_stack([altered, size, all_altered, total, log_odds])
    tables, which = np.unique(columns, axis=0, return_inverse=True)
    p = np.empty(len(tables))
    for row, (observed, n, hits, everyone) in enumerate(tables[:, :4].astype(int)):
        possible = np.arange(max(0, n + hits - everyone), min(n, hits) + 1)
        cells = (possible, n - possible, hits - possible, everyone - n - hits + possible)
        log_chance = possible * tables[row, 4] - np.sum([log_factorial[cell] for cell in cells], axis=0)
        chance = np.exp(log_chance - log_chance.max())
        p[row] = chance[log_chance <= log_chance[observed - possible[0]] + 1e-7].sum() / chance.sum()
    return never_zero(p[which.ravel()])


def _ranks(
    by_feature: np.ndarray, gaps: np.ndarray, group: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's mid-ranks in rising order, the (feature, group) cell of each, and each group's sum of them."""
    n_features, n = by_feature.shape
    # A plain sort is several times faster than an argsort, so each group rides in the low bits of its value,
    # as an integer that orders like the float. Adding zero turns -0 into 0. Gaps sort last, as group k.
    bits = (by_feature + np.float32(0)).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 16 | group
    keys[gaps] = 1 << 48 | k
    keys.sort(axis=1)
    cell = (keys & 0xFFFF) + (k + 1) * np.arange(n_features)[:, None]
    keys >>= 16
    starts_run = np.ones(keys.shape, dtype=bool)
    np.not_equal(keys[:, 1:], keys[:, :-1], out=starts_run[:, 1:])
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=keys.size)
    ranks = np.repeat(starts + (lengths + 1) / 2, lengths).reshape(keys.shape)
    ranks -= n * np.arange(n_features)[:, None]
    rank_sum = np.bincount(cell.ravel(), ranks.ravel(), n_features * (k + 1)).reshape(-1, k + 1)[:, :k]
    return ranks, cell, rank_sum


def _nmi(ranks: np.ndarray, cell: np.ndarray, gaps: np.ndarray, k: int) -> np.ndarray:
    """The NMI between the groups and k equally filled bins of the ranks."""
    n_features, n = ranks.shape
    known = np.maximum(n - gaps.sum(axis=1, keepdims=True), 1)
    bins = np.minimum(((ranks - 0.5) * (k / known)).astype(np.intp), k - 1)
    counts = np.bincount((cell * k + bins).ravel(), minlength=n_features * (k + 1) * k).reshape(-1, k + 1, k)[:, :k]
    comparable = (np.count_nonzero(counts.sum(axis=2), axis=1) > 1) & (known[:, 0] >= n / 2)
    return np.where(comparable, normalised_mutual_information(counts), np.nan)

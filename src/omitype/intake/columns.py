"""Tables that are no omics, and columns that are no features, told by their shape and values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omitype.intake import names

# A table with fewer columns is an omics only if its own name, or its columns', says so.
FEWEST_FEATURES = 10
# The same, once it has a column that is plainly clinical.
_FEWEST_BESIDE_CLINICAL = 20
_WIDEST_CLINICAL = 300
# With fewer values, a column can be whole numbers or far from the rest by chance.
_FEWEST_VALUES = 8
_SAMPLED_CELLS = 2_000_000
_NAMES_JUDGED = 1000
# Strays are at most this share of a table's columns.
_FEW = 0.2
# No logarithm, z-score or call is as large.
_LARGEST_SCALED = 40
_LARGEST_CALL = 8


@dataclass(frozen=True)
class _Profile:
    """Each column's count of values, range, median absolute value, and shares of fractions and of negatives."""

    count: np.ndarray
    low: np.ndarray
    high: np.ndarray
    size: np.ndarray
    fractional: np.ndarray
    negative: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Profile":
        values = table.to_numpy()
        sampled = values[:: max(1, len(values) // max(32, _SAMPLED_CELLS // values.shape[1]))]
        count = (~np.isnan(sampled)).sum(axis=0)
        size = np.sort(np.abs(sampled), axis=0)[count // 2, np.arange(len(count))]
        shares = (cells.sum(axis=0) / np.maximum(count, 1) for cells in (sampled > np.floor(sampled), sampled < 0))
        low, high = (np.nan_to_num(extreme.reduce(values, axis=0)) for extreme in (np.fmin, np.fmax))
        return cls(count, low, high, np.nan_to_num(size), *shares)

    @property
    def whole(self) -> np.ndarray:
        return self.fractional == 0

    @property
    def reach(self) -> np.ndarray:
        return np.maximum(self.high, -self.low)


def mixes_codes_with_amounts(table: pd.DataFrame) -> bool:
    """Whether yes-or-no columns stand beside graded ones, as events do beside times. One assay gives one kind."""
    if table.shape[1] > _WIDEST_CLINICAL or len(table) < _FEWEST_VALUES:
        return False
    columns, profile = list(table.columns), _Profile.of(table)
    coded = profile.whole & (profile.low >= 0) & (profile.high <= 2) & (profile.high > profile.low)
    graded = (profile.size > 2) | (profile.fractional > 0.5)
    # Sparse counts have both kinds too, and every grade between them.
    least = _FEW if len(columns) >= _FEWEST_BESIDE_CLINICAL else 0
    if min(coded.mean(), graded.mean()) <= least or (coded | graded).mean() < 0.9:
        return False
    return len(columns) <= 2 or (names.are_features(columns) | names.are_in_series(columns)).mean() <= 0.5


def is_too_narrow(table: pd.DataFrame, had_clinical: bool) -> bool:
    """Whether a table is a few scores or labels, which would weigh as much as a whole omics."""
    columns = list(table.columns)
    if len(columns) == 1:  # under a gene's name, it is as likely to be a known class
        return not names.NUMBERED_FEATURE.fullmatch(columns[0])
    fewest = _FEWEST_BESIDE_CLINICAL if had_clinical else FEWEST_FEATURES
    return len(columns) < fewest and (names.are_features(columns) | names.are_in_series(columns)).mean() <= 0.5


def strays(table: pd.DataFrame, by_name: bool) -> list[str]:
    """The few columns that are plainly not of the same assay as the rest, such as a read depth or a survival time."""
    if table.shape[1] < FEWEST_FEATURES:
        return []
    profile, columns = _Profile.of(table), table.columns
    judged = (profile.count >= _FEWEST_VALUES) & (profile.high > profile.low)
    certain, odd = _by_values(profile, judged) if judged.sum() >= FEWEST_FEATURES else (judged & False,) * 2
    odd = odd | _in_words_among_codes(list(columns)) if by_name else odd
    if odd.any():
        # An abundant miRNA or a rarely read gene is odd too, but its name vouches for it.
        odd &= ~names.are_in_series(list(columns))
        odd[odd] = ~names.are_features(list(columns[odd]))
    return list(columns[certain | odd])


def _by_values(profile: _Profile, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns that are no features whatever they are called, and those that are none unless named as one."""

    def if_few(marked: np.ndarray) -> np.ndarray:
        return marked & judged & ((marked & judged).sum() <= _FEW * judged.sum())

    usual = float(np.quantile(profile.size[judged], 1 - _FEW, method="lower"))
    is_signed = np.median(profile.negative[judged]) > 0.1
    is_unlogged = not is_signed and np.median(profile.reach[judged]) > _LARGEST_SCALED
    graded = if_few((profile.reach > _LARGEST_CALL) & (profile.size > 2) | (profile.fractional > 0.5))
    is_discrete = bool((graded | ~judged | (profile.reach <= 2) & (profile.fractional < 0.5)).all())
    certain = graded if is_discrete else if_few(is_signed & (profile.size > max(_LARGEST_SCALED, 50 * usual)))

    odd = if_few(profile.fractional > 0.5) & (profile.whole | (profile.fractional > 0.5)).all()
    odd |= if_few(profile.negative > 0.1) & is_unlogged & ((profile.low < 0).sum() <= 3)
    far = if_few(profile.size > 5 * max(usual, 1))
    level = profile.size[~far].max()
    if is_signed or profile.reach[~far].max() <= 1:
        odd |= far & (profile.size > 3 * level)
    elif profile.reach[~far].max() < _LARGEST_SCALED:
        odd |= far & (profile.whole | (profile.size > 5 * level))
    # Whole numbers are ordinary where rounding makes them so, and among the rarely read features of logged counts.
    whole = if_few(profile.whole) & (profile.low < profile.high[~profile.whole].max(initial=0))
    is_sparse = not is_signed and ((profile.low == 0) & ~profile.whole).mean() > 0.02
    odd |= whole & ((profile.size > 2) | (not is_sparse))
    if is_unlogged and (profile.size[judged] < 3).sum() <= 3:
        odd |= judged & profile.whole & (profile.reach <= 2)
    return certain, odd


def _in_words_among_codes(columns: list[str]) -> np.ndarray:
    """Names such as `total_reads` where all the rest are genes, probes or one numbered series."""
    plain = np.array([re.fullmatch(r"[^\W\d](?:[^\W\d]|[ .])*", name) is not None for name in columns])
    worded = plain & np.array([re.search(r"^[a-z]{3}|[a-z]{6}|[a-z]{3}[_ .]", name) is not None for name in columns])
    sample = columns[:: max(1, len(columns) // _NAMES_JUDGED)]
    if 0 < plain.mean() <= _FEW / 2 and names.are_in_series(sample).mean() >= 1 - _FEW / 2:
        return plain
    return worded & (0 < worded.sum() <= max(3, len(columns) / 100) and names.are_features(sample).mean() >= 1 - _FEW)

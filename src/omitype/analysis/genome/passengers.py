"""Which genes are known drivers, and how often a gene would be mutated in a subtype for its burden alone."""

from functools import cache

import numpy as np
import pandas as pd

from omitype.analysis.permutation import fdr
from omitype.core import genes, knowledge

# With fewer, the genes under test would be their own burden.
MIN_BURDEN_GENES = 20
_PRIOR_MUTATIONS = 0.1  # No tumour's rate is zero.
_LOG_RATES = np.linspace(-13, 9, 177)


@cache
def _drivers() -> frozenset[str]:
    listed = pd.Index(knowledge.table("drivers_intogen")["gene"].unique())
    return frozenset(listed) | frozenset(genes.symbols(listed).dropna())


def is_driver(symbols: pd.Index) -> np.ndarray:
    """Whether IntOGen lists each gene as a driver of any cancer."""
    return symbols.isin(_drivers())


def weighted_fdr(p: np.ndarray, driver: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg with half the weight on the known drivers, where they are the minority of the tests."""
    share = driver[~np.isnan(p)].sum() / max(np.count_nonzero(~np.isnan(p)), 1)
    if not 0 < share < 0.5:
        return fdr(p)
    return np.maximum(fdr(p * 2 * np.where(driver, share, 1 - share)), p)


def relative_rates(values: np.ndarray) -> np.ndarray:
    """Each patient's rate of passenger mutations, with a mean of 1, from patients x genes of 1, 0 or NaN.

    It counts the rarer genes that hold half of all mutations. The commoner ones include the drivers, which a quiet
    tumour has as many of as any, and the long genes, which a hypermutated one has run out of.
    """
    mutated, gaps = values > 0, np.isnan(values)
    carriers = mutated.sum(axis=0)
    ordered = np.sort(carriers)
    rare = carriers <= ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    shares = np.where(rare, carriers / np.maximum(len(values) - gaps.sum(axis=0), 1), 0).astype(np.float32)
    expected = shares.sum() - (gaps @ shares if gaps.any() else 0)
    rates = ((mutated & rare).sum(axis=1) + _PRIOR_MUTATIONS) / (np.maximum(expected, 0) + _PRIOR_MUTATIONS)
    return rates / rates.mean()


def expected_carriers(rates: np.ndarray, group: np.ndarray, known: np.ndarray, carriers: np.ndarray) -> np.ndarray:
    """Genes x subtypes: how each gene's `carriers` would fall among the subtypes if it were a passenger.

    A patient carries it with chance 1 - exp(-s x rate), where the gene's s gives its observed number of carriers
    among the patients in whom it is `known` (patients x genes).
    """
    chances = -np.expm1(-np.outer(rates, np.exp(_LOG_RATES)))
    by_subtype = [(rows := group == index, chances[rows]) for index in range(group.max() + 1)]
    expected = np.zeros((len(carriers), len(by_subtype)))
    panels = pd.factorize(np.array([gene.tobytes() for gene in np.packbits(known, axis=0).T], dtype=object))[0]
    for columns in pd.Series(panels).groupby(panels).indices.values():
        curves = [known[rows, columns[0]] @ own for rows, own in by_subtype]
        total = np.sum(curves, axis=0)
        expected[columns] = np.column_stack([np.interp(carriers[columns], total, curve) for curve in curves])
    return expected

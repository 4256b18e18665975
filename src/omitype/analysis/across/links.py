"""The test that a possible cause and an expression both differ in a subtype, and go together within subtypes."""

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, GroupStatistics, correlation_p, t_test
from omitype.analysis.omics import LabelledOmics, z_scores
from omitype.analysis.permutation import fdr, never_zero
from omitype.core.labels import codes

MIN_CORRELATION = 0.2
MIN_SHARED = 15


def within_subtypes(first: np.ndarray, second: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlation of each column with its partner, once the subtypes' means are taken out, and its df.

    Any two markers of one subtype correlate across the cohort, so only this tells that they are linked.
    """
    known = ~(np.isnan(first) | np.isnan(second))
    members = np.eye(group.max() + 1, dtype=np.float32)[group]
    n = members.T @ known
    residuals = []
    for values in (first, second):
        scores = np.where(known, z_scores(values), np.float32(0))
        scores -= members @ (members.T @ scores / np.maximum(n, 1))
        scores *= known
        residuals.append(scores)
    x, y = residuals
    xx, yy, xy = (np.einsum("ij,ij->j", *pair).astype(float) for pair in ((x, x), (y, y), (x, y)))
    df = n.sum(axis=0) - np.count_nonzero(n, axis=0) - 1
    usable = (np.minimum(xx, yy) > 1e-6 * len(x)) & (n.sum(axis=0) >= MIN_SHARED) & (df > 0)
    return np.where(usable, xy / np.sqrt(np.where(usable, xx * yy, 1)), np.nan), df.astype(float)


def surest(markers: pd.DataFrame, n_tests: int) -> pd.DataFrame:
    """The markers that keep their FDR, as `fdr_marker`, when corrected for `n_tests`: every pair in every subtype."""
    adjusted = fdr(markers["p"].to_numpy() * max(n_tests / max(len(markers), 1), 1))
    return markers.assign(fdr_marker=adjusted)[adjusted < MAX_FDR].astype({"subtype": object, "feature": object})


def judged(links: pd.DataFrame, sign: int) -> pd.DataFrame:
    """Links between a marker and its partner, with `p`, `fdr` and `significant`, the strongest first.

    Parameters
    ----------
    links
        With `correlation` and `df`; the `difference` of the expression from the rest, and `difference_cause`;
        `fdr_marker`; and `p_partner`, that the partner differs in the subtype too.
    sign
        1 if expression should rise with the cause, and -1 if it should fall.
    """
    lean, df = sign * links["correlation"].to_numpy(), links["df"].to_numpy()
    agrees = sign * links["difference"].to_numpy() * links["difference_cause"].to_numpy() > 0
    weakest = np.maximum(correlation_p(lean, df), links["p_partner"].to_numpy())  # Both must hold.
    p = never_zero(np.where(agrees | np.isnan(weakest), weakest, 1))
    adjusted = np.maximum(fdr(p), links["fdr_marker"].to_numpy())
    links = links.assign(p=p, fdr=adjusted)
    links["significant"] = (adjusted < MAX_FDR) & (lean >= MIN_CORRELATION)
    links["direction"] = np.where(links["difference"] > 0, "up", "down").astype(object)
    links = links.assign(strength=lean.round(5) + 2 * links["significant"]).dropna(subset="p")
    return links.sort_values("strength", ascending=False, kind="stable", ignore_index=True).drop(columns="strength")


def paired_rows(first: LabelledOmics, second: LabelledOmics) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows in each omics of the patients who have both, and their subtypes' codes."""
    in_second = second.groups.index.get_indexer(first.groups.index)
    rows = np.flatnonzero(in_second >= 0)
    return rows, in_second[rows], codes(first.groups)[rows]


def against_rest(statistics: GroupStatistics, subtypes: list[str], features: pd.DataFrame) -> pd.DataFrame:
    """The rows of `features` once for each subtype, with its `mean`, its `difference` from the rest and `p_partner`."""
    pieces = []
    for index, subtype in enumerate(subtypes):
        own = statistics.group(index)
        test = t_test(own, statistics.rest(index))
        columns = {"mean": own.mean, "difference": test["difference"].to_numpy(), "p_partner": test["p"].to_numpy()}
        pieces.append(features.assign(subtype=subtype, **columns))
    return pd.concat(pieces, ignore_index=True).astype({"subtype": object})

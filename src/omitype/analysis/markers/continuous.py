"""Markers among measured values: one subtype against the rest, pairs of subtypes, and the NMI ranking."""

from itertools import combinations

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import GroupStatistics, t_test
from omitype.analysis.findings import all_keyed, keyed, stacked
from omitype.analysis.markers.rule import marker_contrast, marker_counts
from omitype.analysis.omics import LabelledOmics
from omitype.core.labels import codes

N_PAIRWISE = 50
N_BY_NMI = 50
MAX_PAIRED_SUBTYPES = 12
_N_LABELLED = 5
_VOLCANO_CELLS = 50


def contrast_tables(omics: LabelledOmics, limit: int | None) -> dict[str, pd.DataFrame]:
    """This omics' rows of `markers`, `marker_counts`, `volcano` and `markers_pairwise`."""
    against_rest = [_against_rest(omics, index, limit) for index in range(len(omics.subtypes))]
    largest = np.sort(np.argsort(-omics.sizes, kind="stable")[:MAX_PAIRED_SUBTYPES])
    pairs = [{"markers_pairwise": _pair(omics, first, second)} for first, second in combinations(largest, 2)]
    return stacked(against_rest + pairs)


def nmi_ranking(omics: LabelledOmics) -> pd.DataFrame:
    nmi = omics.statistics.nmi
    best = omics.strongest(np.where(nmi > 1e-12, nmi, np.nan), N_BY_NMI)
    return omics.named(best, pd.DataFrame({"nmi": nmi}))


def ranked(omics: LabelledOmics, contrast: pd.DataFrame, direction: str, limit: int | None) -> np.ndarray:
    """Positions of the features that lean most in one direction: markers first, by AUC and then by t."""
    lean = contrast["auc"].to_numpy() - 0.5
    leans_this_way = lean > 0 if direction == "up" else lean <= 0
    strength = np.abs(lean) + contrast["significant"].to_numpy()
    return omics.strongest(np.where(leans_this_way, strength, np.nan), limit, contrast["t"].abs().to_numpy())


def _against_rest(omics: LabelledOmics, index: int, limit: int | None) -> dict[str, pd.DataFrame]:
    contrast = marker_contrast(omics, index)
    if contrast["auc"].isna().all():
        return {}
    best = {direction: ranked(omics, contrast, direction, limit) for direction in ("up", "down")}
    lists = [omics.named(features, contrast).assign(direction=direction) for direction, features in best.items()]
    call = np.where(contrast["significant"], np.where(contrast["auc"] > 0.5, "up", "down"), "none")
    labelled = np.concatenate([features[call[features] != "none"][:_N_LABELLED] for features in best.values()])
    tables = {
        "markers": pd.concat([table for table in lists if len(table)], ignore_index=True),
        "marker_counts": marker_counts(omics, index, call),
        "volcano": _volcano(omics, contrast, call, labelled),
    }
    return all_keyed(tables, subtype=omics.subtypes[index])


def _volcano(omics: LabelledOmics, contrast: pd.DataFrame, call: np.ndarray, labelled: np.ndarray) -> pd.DataFrame:
    """One feature of each call from each cell of a grid over the plot, and every labelled feature."""
    height, difference = -np.log10(contrast["p"].to_numpy()) + 0.0, contrast["difference"].to_numpy()
    tested = np.flatnonzero(~np.isnan(height))
    x, y = _cells(difference[tested]), _cells(height[tested])
    is_labelled = np.isin(tested, labelled)
    cell = np.where(is_labelled, -1 - tested, (x * (y.max() + 1) + y) * 2 + (call[tested] != "none"))
    by_name = np.argsort(omics.name_rank[tested])
    first, n_features = np.unique(cell[by_name], return_index=True, return_counts=True)[1:]
    order = np.argsort(first)
    shown = by_name[first[order]]
    features = tested[shown]
    points = {
        "feature": omics.features[features],
        "difference": difference[features],
        "minus_log10_p": height[features],
        "call": call[features].astype(object),
        "labelled": is_labelled[shown],
        "n_features": n_features[order],
    }
    return pd.DataFrame(points)


def _cells(values: np.ndarray) -> np.ndarray:
    """Each value's cell along one axis. The cells are sized for the bulk, which an outlier would squeeze into one."""
    span = min(np.ptp(values), 4 * np.ptp(np.quantile(values, [0.02, 0.98]))) or np.ptp(values) or 1
    return np.unique(((values - values.min()) / span * (_VOLCANO_CELLS - 1)).round(), return_inverse=True)[1]


def _pair(omics: LabelledOmics, first: int, second: int) -> pd.DataFrame:
    contrast = t_test(omics.statistics.group(first), omics.statistics.group(second))
    # Ranking every feature for every pair would cost k times the rest of the analysis, so t shortlists.
    shortlist = omics.strongest(contrast["t"].abs().to_numpy(), 4 * N_PAIRWISE)
    if not len(shortlist):
        return pd.DataFrame()
    group = codes(omics.groups)
    pair = (group == first) | (group == second)
    auc = GroupStatistics.of(omics.take(shortlist)[pair], (group[pair] == second).astype(int), 2, with_nmi=False).auc(0)
    best = np.argsort(-np.abs(auc - 0.5).round(9), kind="stable")[:N_PAIRWISE]
    table = omics.named(shortlist[best], contrast)
    table.insert(4, "auc", auc[best])
    table["direction"] = np.where(auc[best] > 0.5, "up", "down").astype(object)
    return keyed(table, subtype_a=omics.subtypes[first], subtype_b=omics.subtypes[second])

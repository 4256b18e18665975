"""Markers among mutations and other yes-or-no features."""

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, MIN_PATIENTS, fisher_p
from omitype.analysis.findings import all_keyed, stacked
from omitype.analysis.markers.rule import marker_counts, not_borrowed
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import fdr

N_MUTATIONS = 200
_N_IN_ONCOPRINT = 25
_N_MOST_FREQUENT = 10


def mutation_tables(omics: LabelledOmics, limit: int | None) -> dict[str, pd.DataFrame]:
    """This omics' rows of `mutations`, `marker_counts` and `oncoprint_features`."""
    contrasts = mutation_contrasts(omics)
    pieces = []
    for index, contrast in enumerate(contrasts):
        if contrast["p"].isna().all():
            continue
        best = omics.strongest(_strength(contrast), limit and min(limit, N_MUTATIONS))
        counts = marker_counts(omics, index, contrast["direction"][contrast["significant"]].to_numpy())
        tables = {"mutations": omics.named(best, contrast), "marker_counts": counts}
        pieces.append(all_keyed(tables, subtype=omics.subtypes[index]))
    return stacked([*pieces, {"oncoprint_features": _oncoprint_features(omics, contrasts)}])


def mutation_contrasts(omics: LabelledOmics) -> list[pd.DataFrame]:
    """For each subtype, a row for each feature: that subtype against the rest."""
    return [_against_rest(omics, *_counts(omics), index) for index in range(len(omics.subtypes))]


def _counts(omics: LabelledOmics) -> tuple[np.ndarray, np.ndarray]:
    """Features x subtypes: the patients who are altered, and those who were measured."""
    size = omics.statistics.n.astype(int)
    return np.rint(omics.statistics.mean * size).astype(int), size


def _shares(omics: LabelledOmics) -> np.ndarray:
    altered, size = _counts(omics)
    return altered.sum(axis=1) / np.maximum(size.sum(axis=1), 1)


def is_testable(altered: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Rarer events cannot reach significance, and would only weaken the correction."""
    return np.minimum(altered, total - altered) >= MIN_PATIENTS


def _against_rest(omics: LabelledOmics, altered: np.ndarray, size: np.ndarray, index: int) -> pd.DataFrame:
    all_altered, total = altered.sum(axis=1), size.sum(axis=1)
    hits, n = altered[:, index], size[:, index]
    tested = is_testable(all_altered, total) & (np.minimum(n, total - n) >= MIN_PATIENTS)
    p = np.full(len(n), np.nan)
    p[tested] = fisher_p(hits[tested], n[tested], all_altered[tested], total[tested])
    cells = np.array([hits, total - n - all_altered + hits, n - hits, all_altered - hits], dtype=float)
    cells += 0.5 * (cells == 0).any(axis=0)  # Haldane's correction keeps the odds ratio finite.
    share, share_rest = hits / np.maximum(n, 1), (all_altered - hits) / np.maximum(total - n, 1)
    adjusted = fdr(p)
    columns = {
        "n_altered": hits,
        "n_patients": n,
        "share": share,
        "share_rest": share_rest,
        "odds_ratio": cells[0] * cells[1] / (cells[2] * cells[3]),
        "p": p,
        "fdr": adjusted,
        "direction": np.where(share > share_rest, "up", "down").astype(object),
        "significant": not_borrowed(omics, index, adjusted < MAX_FDR),
    }
    return pd.DataFrame(columns)


def _strength(contrast: pd.DataFrame) -> np.ndarray:
    """The difference in shares, with significant features ahead of the others."""
    strength = (contrast["share"] - contrast["share_rest"]).abs() + contrast["significant"]
    return strength.where(contrast["p"].notna()).to_numpy()


def _oncoprint_features(omics: LabelledOmics, contrasts: list[pd.DataFrame]) -> pd.DataFrame:
    """The most frequent features, then those most tied to a subtype, so that one subtype cannot fill the plot."""
    share = _shares(omics)
    frequent = omics.strongest(np.where(share > 0, share, np.nan), _N_IN_ONCOPRINT)
    distinct = [
        (place, feature)
        for contrast in contrasts
        for place, feature in enumerate(omics.strongest(_strength(contrast), _N_IN_ONCOPRINT))
        if contrast["significant"].iat[feature]
    ]
    in_turn = [feature for _, feature in sorted(distinct, key=lambda entry: entry[0])]
    chosen = list(dict.fromkeys([*frequent[:_N_MOST_FREQUENT], *in_turn, *frequent]))[:_N_IN_ONCOPRINT]
    features = np.array(sorted(chosen, key=lambda feature: -share[feature]), dtype=int)
    return described_alterations(omics, contrasts, features)


def described_alterations(omics: LabelledOmics, contrasts: list[pd.DataFrame], features: np.ndarray) -> pd.DataFrame:
    """The rows of `oncoprint_features` for the features at these positions."""
    described = {"feature": omics.features[features], "share": _shares(omics)[features]}
    described["subtype"], described["fdr"] = _best_marked(omics, contrasts, features, "up")
    described["lacking"], described["fdr_lacking"] = _best_marked(omics, contrasts, features, "down")
    return pd.DataFrame(described)


def _best_marked(
    omics: LabelledOmics, contrasts: list[pd.DataFrame], features: np.ndarray, direction: str
) -> tuple[np.ndarray, np.ndarray]:
    """The subtype that each feature marks most surely in this direction, and that subtype's own FDR; or neither."""
    adjusted = np.column_stack(
        [each["fdr"].where(each["significant"] & (each["direction"] == direction), np.inf) for each in contrasts]
    )[features]
    smallest = adjusted.min(axis=1)
    subtype = np.array(omics.subtypes, dtype=object)[adjusted.argmin(axis=1)]
    subtype[np.isinf(smallest)], smallest[np.isinf(smallest)] = None, np.nan
    return subtype, smallest

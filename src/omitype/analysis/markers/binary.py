"""Markers among mutations and other yes-or-no features."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, MIN_PATIENTS, fisher_p
from omitype.analysis.findings import all_keyed, stacked
from omitype.analysis.genome.passengers import (
    MIN_BURDEN_GENES,
    expected_carriers,
    is_driver,
    relative_rates,
    weighted_fdr,
)
from omitype.analysis.markers.rule import marker_counts, not_borrowed
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import ALPHA
from omitype.core.labels import codes

N_MUTATIONS = 200
_N_IN_ONCOPRINT = 25
_N_MOST_FREQUENT = 10
_N_SUGGESTIVE = 3
_DRIVER_WEIGHT = 2.5


class _Carriers(NamedTuple):
    """Features x subtypes counts, and what is known of each feature.

    `expected` is what burden alone would make of `altered`, and `prevalence` the share altered, with hypermutated
    tumours counting for less.
    """

    altered: np.ndarray
    size: np.ndarray
    expected: np.ndarray | None
    prevalence: np.ndarray
    driver: np.ndarray


def allows_for_burden(omics: LabelledOmics) -> bool:
    return omics.holds_mutations and len(omics.features) >= MIN_BURDEN_GENES


def mutation_tables(omics: LabelledOmics, limit: int | None) -> dict[str, pd.DataFrame]:
    """This omics' rows of `mutations`, `marker_counts` and `oncoprint_features`."""
    carriers = _carriers(omics)
    contrasts = mutation_contrasts(omics, carriers)
    pieces = []
    for index, contrast in enumerate(contrasts):
        if contrast["p"].isna().all():
            continue
        best = omics.strongest(_strength(contrast), limit and min(limit, N_MUTATIONS))
        counts = marker_counts(omics, index, contrast["direction"][contrast["significant"]].to_numpy())
        tables = {"mutations": omics.named(best, contrast.drop(columns="excess")), "marker_counts": counts}
        pieces.append(all_keyed(tables, subtype=omics.subtypes[index]))
    return stacked([*pieces, {"oncoprint_features": _oncoprint_features(omics, contrasts, carriers)}])


def mutation_contrasts(omics: LabelledOmics, carriers: _Carriers | None = None) -> list[pd.DataFrame]:
    """For each subtype, a row for each feature: that subtype against the rest."""
    carriers = carriers or _carriers(omics)
    return [_against_rest(omics, carriers, index) for index in range(len(omics.subtypes))]


def is_testable(altered: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Rarer events cannot reach significance, and would only weaken the correction."""
    return np.minimum(altered, total - altered) >= MIN_PATIENTS


def _carriers(omics: LabelledOmics) -> _Carriers:
    size = omics.statistics.n.astype(int)
    altered = np.rint(omics.statistics.mean * size).astype(int)
    driver = is_driver(omics.genes) if omics.holds_mutations else np.zeros(len(size), dtype=bool)
    if not allows_for_burden(omics):
        return _Carriers(altered, size, None, altered.sum(axis=1) / np.maximum(size.sum(axis=1), 1), driver)
    values = omics.take(slice(None))
    rates, known = relative_rates(values), ~np.isnan(values)
    expected = expected_carriers(rates, codes(omics.groups), known, altered.sum(axis=1))
    weights = np.minimum(np.median(rates) / rates, 1).astype(np.float32)
    prevalence = (weights @ (values > 0)).astype(float) / np.maximum(weights @ known, 1e-9)
    return _Carriers(altered, size, expected, prevalence.round(5), driver)


def _against_rest(omics: LabelledOmics, carriers: _Carriers, index: int) -> pd.DataFrame:
    all_altered, total = carriers.altered.sum(axis=1), carriers.size.sum(axis=1)
    hits, n = carriers.altered[:, index], carriers.size[:, index]
    tested = is_testable(all_altered, total) & (np.minimum(n, total - n) >= MIN_PATIENTS)
    p_fisher = np.full(len(n), np.nan)
    p_fisher[tested] = fisher_p(hits[tested], n[tested], all_altered[tested], total[tested])
    cells = np.array([hits, total - n - all_altered + hits, n - hits, all_altered - hits], dtype=float)
    cells += 0.5 * (cells == 0).any(axis=0)  # Haldane's correction keeps the odds ratio finite.
    share, share_rest = hits / np.maximum(n, 1), (all_altered - hits) / np.maximum(total - n, 1)

    # A driver need not follow burden at all, so the null is anything from an even spread to that of a passenger.
    even = all_altered * n / np.maximum(total, 1)
    expected = even if carriers.expected is None else carriers.expected[:, index]
    nearest = np.clip(hits, np.minimum(even, expected), np.maximum(even, expected))
    p = np.where(tested & (nearest == hits), 1.0, p_fisher)
    if (shifted := tested & (nearest != hits) & (nearest != even)).any():
        counts = n[shifted], all_altered[shifted], total[shifted]
        beyond = fisher_p(hits[shifted], *counts, odds=_odds_ratio(nearest[shifted], *counts))
        p[shifted] = np.maximum(p[shifted], beyond)
    adjusted = weighted_fdr(p, carriers.driver)
    columns = {
        "driver": carriers.driver,
        "n_altered": hits,
        "n_patients": n,
        "share": share,
        "share_rest": share_rest,
        "share_expected": np.nan if carriers.expected is None else expected / np.maximum(n, 1),
        "odds_ratio": cells[0] * cells[1] / (cells[2] * cells[3]),
        "p": p,
        "p_fisher": p_fisher,
        "fdr": adjusted,
        "direction": np.where(share > share_rest, "up", "down").astype(object),
        "significant": not_borrowed(omics.statistics, index, adjusted < MAX_FDR, binary=True),
        "excess": np.abs(hits - nearest) * total / np.maximum(n * (total - n), 1),
    }
    return pd.DataFrame(columns)


def _odds_ratio(hits: np.ndarray, n: np.ndarray, all_altered: np.ndarray, total: np.ndarray) -> np.ndarray:
    cells = np.maximum([hits, total - n - all_altered + hits, n - hits, all_altered - hits], 1e-6)
    return cells[0] * cells[1] / (cells[2] * cells[3])


def _strength(contrast: pd.DataFrame) -> np.ndarray:
    """The difference in shares that burden does not explain. Markers come first; among the others, known drivers do."""
    excess, driver = contrast["excess"].to_numpy(), contrast["driver"].to_numpy()
    strength = np.where(contrast["significant"], 2 + excess * _weights(driver), excess + (driver & (excess > 0)))
    return np.where(contrast["p"].notna(), strength, np.nan)


def _weights(driver: np.ndarray) -> np.ndarray:
    """No list has every driver, so another gene can still come first."""
    return np.where(driver, _DRIVER_WEIGHT, 1)


def _oncoprint_features(omics: LabelledOmics, contrasts: list[pd.DataFrame], carriers: _Carriers) -> pd.DataFrame:
    """The most frequent features, then those most tied to a subtype, so that one subtype cannot fill the plot."""
    merit = carriers.prevalence * _weights(carriers.driver)
    frequent = omics.strongest(np.where(carriers.altered.any(axis=1), merit, np.nan), _N_IN_ONCOPRINT)
    distinct = [
        (not contrast["significant"].iat[feature], place, feature)
        for contrast in contrasts
        for place, feature in enumerate(omics.strongest(_strength(contrast), _N_IN_ONCOPRINT))
        if contrast["significant"].iat[feature]
        or (place < _N_SUGGESTIVE and carriers.driver[feature] and contrast["p"].iat[feature] < ALPHA)
    ]
    in_turn = [feature for *_, feature in sorted(distinct, key=lambda entry: entry[:2])]
    chosen = list(dict.fromkeys([*frequent[:_N_MOST_FREQUENT], *in_turn, *frequent]))[:_N_IN_ONCOPRINT]
    features = np.array(sorted(chosen, key=lambda feature: (not carriers.driver[feature], -merit[feature])), dtype=int)
    return described_alterations(omics, contrasts, features)


def described_alterations(omics: LabelledOmics, contrasts: list[pd.DataFrame], features: np.ndarray) -> pd.DataFrame:
    """The rows of `oncoprint_features` for the features at these positions."""
    altered, size = np.sum([each[["n_altered", "n_patients"]].iloc[features] for each in contrasts], axis=0).T
    described = {"feature": omics.features[features], "driver": contrasts[0]["driver"].to_numpy()[features]}
    described["share"] = altered / np.maximum(size, 1)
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

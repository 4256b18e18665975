"""Survival by the level of a top marker."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omitype.analysis.findings import keyed, stacked
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import fdr
from omitype.analysis.survival.curves import kaplan_meier
from omitype.analysis.survival.logrank import follow_up, logrank
from omitype.analysis.survival.terms import MIN_EVENTS
from omitype.clinical.variables import Endpoint

_N_MARKERS = 8


def marker_survival(
    markers: pd.DataFrame, omics: Mapping[str, LabelledOmics], endpoint: Endpoint, seed: int
) -> dict[str, pd.DataFrame]:
    """Split the patients at each top marker's mean, and in thirds. Survival has no say in which markers."""
    pieces = []
    for name, feature in _top(markers):
        values = pd.Series(omics[name].values_of([feature])[:, 0], omics[name].groups.index)
        values = values[values.index.isin(endpoint.data.index)].dropna()
        days, event = follow_up(endpoint, values.index)
        if event.sum() < MIN_EVENTS:
            continue
        for split, levels in _splits(values.to_numpy(dtype=float)).items():
            present, group = np.unique(levels, return_inverse=True)
            if len(present) < 2:
                continue
            keys = {"endpoint": endpoint.name, "omics": name, "feature": feature, "split": split}
            outcome = logrank(days, event, group, seed, smallest_p=1e-4)
            test = {"n_patients": len(days), "n_events": event.sum(), **outcome._asdict()}
            pieces.append({"marker_survival_tests": pd.DataFrame([keys | test])})
            for level in present:
                curve = kaplan_meier(days[levels == level], event[levels == level])
                pieces.append({"marker_survival_curves": keyed(curve, **keys, group=("low", "middle", "high")[level])})
    tables = stacked(pieces)
    if tables:
        tables["marker_survival_tests"]["fdr"] = fdr(tables["marker_survival_tests"]["p"].to_numpy())
    return tables


def _top(markers: pd.DataFrame) -> list[tuple[str, str]]:
    """Omics take turns, and within an omics the subtypes do, strongest first."""
    table = markers.assign(lean=lambda rows: (rows["auc"] - 0.5).abs().round(9))
    table = table.sort_values("lean", ascending=False, kind="stable").drop_duplicates(["omics", "feature"])
    for turns_within in (["omics", "subtype"], ["omics"]):
        table = table.iloc[np.argsort(table.groupby(turns_within).cumcount().to_numpy(), kind="stable")]
    return list(zip(table["omics"], table["feature"], strict=True))[:_N_MARKERS]


def _splits(values: np.ndarray) -> dict[str, np.ndarray]:
    """0 for low, 1 for middle and 2 for high. Equal values stay together, so some features have no thirds."""
    lower, upper = np.quantile(values, [1 / 3, 2 / 3])
    thirds = (values > lower).astype(int) + (values > upper)
    has_thirds = np.bincount(thirds, minlength=3).min() >= len(values) / 6
    return {"mean": 2 * (values > values.mean())} | ({"thirds": thirds} if has_thirds else {})

"""The patients x features values behind the heatmap and the oncoprint."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from omitype.analysis.omics import LabelledOmics, z_scores
from omitype.core.labels import codes, patient_table

MAX_PATIENTS = 1000
_N_PER_OMICS = 40


def heatmap_tables(
    markers: pd.DataFrame, omics: Mapping[str, LabelledOmics], groups: pd.Series
) -> dict[str, pd.DataFrame]:
    """The best of these markers for each subtype in each omics, higher and lower by turns.

    A feature appears once, where it ranks best.
    """
    blocks = []
    for name, table in markers.groupby("omics", sort=False):
        quota = max(2, _N_PER_OMICS // len(omics[str(name)].subtypes))
        by_merit = table.sort_values(["rank", "direction"], ascending=[True, False], kind="stable")
        blocks.append(by_merit.drop_duplicates("feature").groupby("subtype").head(quota).sort_index())
    return heatmap_of(pd.concat(blocks)[["omics", "feature", "subtype", "direction"]], omics, groups)


def heatmap_of(
    features: pd.DataFrame, omics: Mapping[str, LabelledOmics], groups: pd.Series
) -> dict[str, pd.DataFrame]:
    """`heatmap` and `heatmap_features`, for any features."""
    features = _with_columns(features)
    values = _values(features, omics, lambda block: z_scores(block).astype(float).round(2))
    has = values.notna().T.groupby(features["omics"].to_numpy()).any().T
    return {"heatmap": _in_drawing_order(values, groups, has), "heatmap_features": features}


def oncoprint_tables(
    features: pd.DataFrame, omics: Mapping[str, LabelledOmics], groups: pd.Series
) -> dict[str, pd.DataFrame]:
    features = _with_columns(features)
    values = _values(features, omics, lambda block: block.astype(float))
    return {"oncoprint": _in_drawing_order(values, groups, values.fillna(-1)), "oncoprint_features": features}


def values_table(features: pd.DataFrame, omics: Mapping[str, LabelledOmics], groups: pd.Series) -> pd.DataFrame:
    """Every patient's values on the analysis scale, in columns named as the heatmap's."""
    return patient_table(groups, _values(_with_columns(features), omics, lambda block: block.astype(float)))


def _with_columns(features: pd.DataFrame) -> pd.DataFrame:
    features = features.reset_index(drop=True)
    features.insert(0, "column", features["omics"] + ":" + features["feature"])
    return features


def _values(
    features: pd.DataFrame, omics: Mapping[str, LabelledOmics], shown_as: Callable[[np.ndarray], np.ndarray]
) -> pd.DataFrame:
    blocks = []
    for name, rows in features.groupby("omics", sort=False):
        source = omics[str(name)]
        values = shown_as(source.values_of(rows["feature"]))
        blocks.append(pd.DataFrame(values, index=source.groups.index, columns=rows["column"].tolist()))
    return pd.concat(blocks, axis="columns").sort_index()


def _in_drawing_order(values: pd.DataFrame, groups: pd.Series, keys: pd.DataFrame) -> pd.DataFrame:
    """Patients by subtype and then by falling `keys`, evenly thinned if there are too many to see."""
    group = codes(groups.loc[values.index])
    order = np.lexsort([*-keys.to_numpy(dtype=float).T[::-1], group])
    if len(order) > MAX_PATIENTS:
        firsts = np.unique(group[order], return_index=True)[1]
        order = order[np.union1d(np.linspace(0, len(order) - 1, MAX_PATIENTS - len(firsts)).astype(int), firsts)]
    return patient_table(groups, values.iloc[order])

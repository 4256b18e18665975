"""Whether subtypes hang on a factor that omitype derived itself, or only go along with it."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from omitype.analysis.association.statistics import effect_of
from omitype.analysis.association.variables import Characteristic
from omitype.analysis.omics import LabelledOmics, z_scores
from omitype.core.labels import codes, restricted
from omitype.preprocess import leading_eigenvectors

_N_FEATURES, _N_AXES, _N_FOLDS = 500, 10, 10
_MIN_SHARE_OF_EFFECT = 0.5
_MIN_SHARE_OF_RECALL = 0.75


def hangs_on_depth(
    depth: Characteristic, groups: pd.Series, omics: Sequence[LabelledOmics], suspects: Collection[str]
) -> bool:
    """Whether the tie to depth fades once the subtypes are told from the omics that are not `suspects`.

    Tumours of one kind can yield more miRNA than another. If mRNA alone then sorts them into groups that follow the
    miRNA's depth as well, the depth is a consequence of the subtypes.
    """
    axes = _axes([each for each in omics if each.name not in suspects])
    axes = axes[axes.index.isin(groups.index)]
    if axes.index.isin(depth.values.index).sum() < len(depth.values) / 2:
        return True
    groups = restricted(groups, axes.index)
    return not effect_of(depth, _predicted(axes, groups)) >= _MIN_SHARE_OF_EFFECT * effect_of(depth, groups)


def hangs_on_site(site: Characteristic, groups: pd.Series, omics: Sequence[LabelledOmics]) -> bool:
    """Whether some subtype is much harder to recognise once each site's means are taken out of the omics."""
    axes = _axes(omics)
    axes = axes[axes.index.isin(site.values.index)]
    if axes.empty:
        return True
    groups = restricted(groups, axes.index)
    within = axes - axes.groupby(site.values, observed=True).transform("mean")
    before, after = (
        (_predicted(each, groups) == groups).groupby(groups, observed=True).mean() for each in (axes, within)
    )
    return bool(before.min() < 0.5 or (after < _MIN_SHARE_OF_RECALL * before).any())


def _axes(omics: Sequence[LabelledOmics]) -> pd.DataFrame:
    """Each omics' leading principal axes side by side, by sorted sample; 0 for a patient who lacks the omics."""
    blocks = []
    for each in omics:
        statistics = each.statistics
        variance = statistics.rest().squares
        values = np.nan_to_num(z_scores(each.take(each.strongest(variance, _N_FEATURES)))).astype(float)
        directions = leading_eigenvectors(values.T @ values, _N_AXES)[1]
        blocks.append(pd.DataFrame(values @ directions, index=each.groups.index))
    return pd.concat(blocks, axis="columns", ignore_index=True).sort_index().fillna(0) if blocks else pd.DataFrame()


def _predicted(axes: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """Each patient's subtype by a linear discriminant that has not seen them."""
    points, group = axes.loc[groups.index].to_numpy(), codes(groups)
    fold = np.argsort(np.argsort(group, kind="stable")) % _N_FOLDS
    predicted = np.zeros(len(group), dtype=int)
    for held_out in (fold == number for number in np.unique(fold)):
        members = np.eye(len(groups.cat.categories))[group[~held_out]]
        means = members.T @ points[~held_out] / np.maximum(members.sum(axis=0), 1)[:, None]
        residuals = points[~held_out] - members @ means
        scatter = residuals.T @ residuals
        weights = means @ np.linalg.pinv(scatter + 0.1 * np.diag(np.diag(scatter)), hermitian=True)
        predicted[held_out] = (points[held_out] @ weights.T - np.sum(weights * means, axis=1) / 2).argmax(axis=1)
    return pd.Series(pd.Categorical.from_codes(predicted, dtype=groups.dtype), index=groups.index)

"""How much of a difference in expression is only a difference in the share of normal cells."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from omitype.analysis.association.factors import factor_of
from omitype.analysis.context import Context
from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.expression import GeneTable
from omitype.analysis.microenvironment.scores import IMMUNE, STROMAL, markers
from omitype.analysis.permutation import fdr
from omitype.analysis.score_tests import compare_scores
from omitype.clinical.cells import tidy
from omitype.core.labels import codes

N_GENES = 1000
MIN_SIDE = 10
MOSTLY = 0.5
MIN_AUC = 0.8
_MOST_PER_SIDE = 1000


class Contrast(NamedTuple):
    """A subtype against the rest, or the halves of a split. `side` is 1, 0, or -1 for a patient in neither."""

    kind: str
    first: str
    second: str
    side: np.ndarray


def admixture(context: Context, expression: GeneTable, scores: pd.DataFrame) -> pd.DataFrame:
    """The table `cell_admixture`: each contrast against the overall scores, and against any reported purity."""
    measures = {"markers": scores[[name for name in (IMMUNE, STROMAL) if name in scores]]}
    measures["purity"] = _purity(context.cohort.clinical, scores.index)
    spread = pd.Series(expression.omics.statistics.rest().squares[expression.positions.to_numpy()], expression.genes)
    variable = spread.round(3)[~expression.genes.isin(markers()["gene"])].nlargest(N_GENES).index
    z = np.nan_to_num(expression.z(variable).to_numpy())
    rows = [
        {"kind": contrast.kind, "first": contrast.first, "second": contrast.second, "measure": name, **row}
        for contrast in _contrasts(context, expression.groups)
        for name, covariates in measures.items()
        if covariates.shape[1] and (row := _account(z, covariates, contrast.side, codes(expression.groups)))
    ]
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame(rows)
    table["fdr"] = fdr(table["p"].to_numpy())
    is_apart = (table["fdr"] < MAX_FDR) & (np.maximum(table["auc"], 1 - table["auc"]) >= MIN_AUC)
    return table.assign(flagged=is_apart & (table["explained"] >= MOSTLY))


def explained_share(z: np.ndarray, covariates: np.ndarray, first: np.ndarray, strata: np.ndarray) -> float:
    """The share of the squared distance between two groups' means that goes when covariates are held equal.

    The slopes come from within the `strata`, none of which may hold both groups: across them, anything that
    separates the groups would seem to explain everything. Both distances are corrected for sampling noise.
    """
    members = np.eye(strata.max() + 1)[strata][:, np.bincount(strata) > 0]
    contrast = np.where(first, 1 / first.sum(), -1 / (~first).sum())
    means = members.T / members.sum(axis=0)[:, None]
    within = covariates - members @ (means @ covariates)
    slopes, z = np.linalg.pinv(within), z.astype(float)
    adjusted = contrast - (contrast @ covariates) @ slopes
    scatter = np.einsum("ij,ij->", z, z) - members.sum(axis=0) @ np.square(means @ z).sum(axis=1)
    left = scatter - np.sum((within.T @ z) * (slopes @ z))
    freedom = len(z) - members.shape[1]
    before = np.square(contrast @ z).sum() - contrast @ contrast * scatter / freedom
    after = np.square(adjusted @ z).sum() - adjusted @ adjusted * left / (freedom - covariates.shape[1])
    return float(np.clip(1 - after / before, 0, 1)) if before > 0 else np.nan


def _account(z: np.ndarray, covariates: pd.DataFrame, side: np.ndarray, subtype: np.ndarray) -> dict[str, object]:
    """The share explained, and the covariate that separates the sides best; nothing if a side is small."""
    side = np.where(covariates.notna().all(axis=1), side, -1)
    halves = [np.flatnonzero(side == each) for each in (1, 0)]
    if min(map(len, halves)) < MIN_SIDE:
        return {}
    rows = np.concatenate([half[:: -(-len(half) // _MOST_PER_SIDE)] for half in halves])
    strata, known = 2 * subtype[rows] + side[rows], covariates.iloc[rows]
    if len(rows) - len(set(strata)) < MIN_SIDE or not known.std().any():
        return {}
    tests = compare_scores(known, pd.Series(pd.Categorical(side[rows], [1, 0]), known.index)).iloc[::2]
    best = tests.loc[tests["p"].idxmin()]
    return {
        "n_first": len(halves[0]),
        "n_second": len(halves[1]),
        "explained": explained_share(z[rows], known.to_numpy(float), side[rows] == 1, strata),
        "score": best["score"],
        "auc": best["auc"],
        "p": min(best["p"] * len(tests), 1.0),
    }


def _contrasts(context: Context, groups: pd.Series) -> Iterator[Contrast]:
    subtypes = list(groups.cat.categories)
    for subtype in subtypes[:1] if len(subtypes) == 2 else subtypes:
        rest = subtypes[1] if len(subtypes) == 2 else None
        yield Contrast("subtype", subtype, rest or "", (groups == subtype).to_numpy(int))
    splits, levels = context.subtyping.tables.get("splits"), context.subtyping.levels
    if splits is None or levels is None:
        return
    for split in splits.to_dict("records"):
        if not (split["k"] == 2 and len(subtypes) == 2):
            level = levels[f"k{split['k']}"].reindex(groups.index)
            side = np.select([level == split["first"], level == split["second"]], [1, 0], -1)
            yield Contrast("split" if split["returned"] else "further split", split["first"], split["second"], side)


def _purity(clinical: pd.DataFrame | None, samples: pd.Index) -> pd.DataFrame:
    """The fullest numeric column of purity, if there is one."""
    table = pd.DataFrame(index=samples) if clinical is None else clinical.reindex(samples)
    named = {name: tidy(column) for name, column in table.items() if factor_of(str(name), column.dropna()) == "purity"}
    numbers = pd.DataFrame(named, index=samples).select_dtypes("number").sort_index(axis="columns")
    return numbers[numbers.count().nlargest(1).index] if numbers.shape[1] else numbers

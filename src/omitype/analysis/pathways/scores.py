"""Each patient's level of a gene set: the mean z-score of its genes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from omitype.analysis.omics import LabelledOmics, joined_groups, z_scores
from omitype.analysis.pathways.collections import Collection
from omitype.analysis.permutation import chi_square_p, fdr
from omitype.core.labels import codes, patient_table

N_SCORED = 500
_BLOCK_CELLS = 1_000_000


class Scoring(NamedTuple):
    """Sets to score in an omics. `measured` is each gene's feature position."""

    omics: LabelledOmics
    measured: pd.Series
    collection: Collection


def pathway_scores(scorings: Sequence[Scoring]) -> dict[str, pd.DataFrame]:
    """The tables `pathway_scores` and `pathway_score_means`, if there is a set to score."""
    scorings = [each for each in scorings if len(each.collection.terms)]
    if not scorings:
        return {}
    scored, described = zip(*(_score(*each) for each in scorings), strict=True)
    groups = joined_groups(each.omics for each in scorings)
    means = pd.concat(described).sort_values("effect", ascending=False, kind="stable")
    return {
        "pathway_scores": patient_table(groups, pd.concat(scored, axis=1).sort_index()),
        "pathway_score_means": means.explode(["subtype", "mean"], ignore_index=True).astype({"mean": float}),
    }


def _score(omics: LabelledOmics, measured: pd.Series, collection: Collection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Patients x the sets that differ most between subtypes, and a row about each of those sets."""
    group = codes(omics.groups)
    members = np.eye(len(omics.subtypes))[group]
    sizes = members.sum(axis=0)
    scores = _mean_z(omics, measured, collection)
    ranks = pd.DataFrame(scores).rank().to_numpy()
    ranks = ranks - ranks.mean(axis=0)
    effect = np.sum((members.T @ ranks) ** 2 / sizes[:, None], axis=0) / np.maximum(np.sum(ranks**2, axis=0), 1e-9)
    p = np.array([chi_square_p(share * (len(group) - 1), len(sizes) - 1) for share in effect])
    best = np.argsort(-effect, kind="stable")[:N_SCORED]
    columns = collection.name + ":" + collection.terms[best]
    about = {
        "column": columns,
        "omics": omics.name,
        "collection": collection.name,
        "term": collection.terms[best],
        "n_genes": collection.members.sum(axis=1)[best],
        "subtype": [omics.subtypes] * len(best),
        "mean": list((members.T @ scores[:, best]).T / sizes),
        "effect": effect[best],
        "p": p[best],
        "fdr": fdr(p)[best],
    }
    return pd.DataFrame(scores[:, best].round(3), index=omics.groups.index, columns=columns), pd.DataFrame(about)


def _mean_z(omics: LabelledOmics, measured: pd.Series, collection: Collection) -> np.ndarray:
    """Patients x sets. A missing value counts as the gene's mean."""
    used = np.flatnonzero(collection.members.sum(axis=0))
    positions, members = measured.loc[collection.genes[used]].to_numpy(), collection.members[:, used].tocsc()
    sums = np.zeros((len(collection.terms), len(omics.groups)))
    width = max(1, _BLOCK_CELLS // len(omics.groups))
    for start in range(0, len(positions), width):
        block = slice(start, start + width)
        sums += members[:, block] @ np.nan_to_num(z_scores(omics.take(positions[block]))).T
    return sums.T / members.sum(axis=1)

"""PROGENy (Schubert et al. 2018): a pathway's activity, from the genes that respond when it is perturbed."""

import numpy as np
import pandas as pd

from omitype.analysis.expression import GeneTable
from omitype.analysis.findings import keyed
from omitype.analysis.omics import MAX_Z
from omitype.analysis.score_tests import compare_scores
from omitype.core import genes, knowledge
from omitype.core.labels import patient_table
from omitype.preprocess.winsorising import winsorised_moments

N_RESPONSIVE = 100
# With ten, a score correlates with the full one at only 0.7, and one time in twenty at under 0.2.
MIN_RESPONSIVE = 20


def pathway_activities(expression: GeneTable | None) -> dict[str, pd.DataFrame]:
    """The tables `pathway_activities` and `pathway_activity_tests`, for the pathways with enough measured genes."""
    if expression is None:
        return {}
    weights = responsive_genes()
    weights = weights.loc[expression.measured(weights.index)]
    n_genes = (weights != 0).sum()
    weights = weights.loc[:, n_genes >= MIN_RESPONSIVE]
    if weights.empty:
        return {}
    values = expression.values(weights.index).to_numpy()
    centre, spread = winsorised_moments(values, MAX_Z)
    sums = np.nan_to_num(np.clip(values - centre, -MAX_Z * spread, MAX_Z * spread)) @ weights.to_numpy()
    scores = pd.DataFrame(sums, index=expression.groups.index, columns=list(weights.columns))
    scores = (scores - scores.mean()) / scores.std()
    tests = compare_scores(scores, expression.groups).rename(columns={"score": "pathway"})
    tests.insert(1, "n_genes", tests["pathway"].map(n_genes))
    return {
        "pathway_activities": patient_table(expression.groups, scores.round(3)),
        "pathway_activity_tests": keyed(tests, omics=expression.name),
    }


def responsive_genes() -> pd.DataFrame:
    """Genes x pathways: the weights of each pathway's most responsive genes, under today's symbols."""
    model = knowledge.table("progeny").query(f"rank <= {N_RESPONSIVE}")
    model = model.assign(gene=genes.symbols(pd.Index(model["gene"]))).dropna().drop_duplicates(["pathway", "gene"])
    return model.pivot(index="gene", columns="pathway", values="weight").fillna(0)

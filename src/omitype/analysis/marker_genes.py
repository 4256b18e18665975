"""Each subtype's strongest markers as lists of genes, for pathways and networks."""

import pandas as pd

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.expression import GeneTable
from omitype.analysis.markers.continuous import ranked
from omitype.analysis.markers.rule import marker_contrast
from omitype.analysis.permutation import fdr

CONFIRMED = (
    f"Only markers that a Wilcoxon rank-sum test confirmed, at an FDR below {MAX_FDR} over all genes and subtypes"
)
_MAX_SHARE = 0.2
_SHORTEST_LIMIT = 5


def marker_genes(table: GeneTable, limit: int, n_omics: int = 1) -> dict[tuple[str, str], pd.Index]:
    """By subtype and direction, up to `limit` of the table's genes, strongest first.

    Each subtype's markers have their own FDR, by a test that a small group's skewed values can mislead. False markers
    come in correlated crowds, which look like pathways and hubs. So a marker counts here only if a rank-sum test
    confirms it, with one FDR over all genes and subtypes, shared among the `n_omics` that are searched.
    """
    omics, gene_at = table.omics, pd.Series(table.genes, index=table.positions.to_numpy())
    # A list that holds most of the genes cannot be enriched for anything.
    limit = min(limit, max(int(_MAX_SHARE * len(gene_at)), _SHORTEST_LIMIT))
    confirmed = fdr(omics.statistics.take(gene_at.index.to_numpy()).rank_sum_p()) < MAX_FDR / n_omics
    lists = {}
    for index, subtype in enumerate(omics.subtypes):
        contrast = marker_contrast(omics, index)
        counted = contrast["significant"] & contrast.index.isin(gene_at.index[confirmed[:, index]])
        contrast["auc"] = contrast["auc"].where(counted)
        for direction in ("up", "down"):
            lists[subtype, direction] = pd.Index(gene_at.loc[ranked(omics, contrast, direction, limit)])
    return lists

"""Each subtype's strongest markers as lists of genes, for pathways and networks."""

import pandas as pd

from omitype.analysis.expression import GeneTable
from omitype.analysis.markers.continuous import ranked
from omitype.analysis.markers.rule import markers_of

_MAX_SHARE = 0.2
_SHORTEST_LIMIT = 5


def marker_genes(table: GeneTable, limit: int) -> dict[tuple[str, str], pd.Index]:
    """By subtype and direction, up to `limit` of the table's genes, strongest first."""
    omics, gene_at = table.omics, pd.Series(table.genes, index=table.positions.to_numpy())
    # A list that holds most of the genes cannot be enriched for anything.
    limit = min(limit, max(int(_MAX_SHARE * len(gene_at)), _SHORTEST_LIMIT))
    lists = {}
    for index, subtype in enumerate(omics.subtypes):
        markers = markers_of(omics, index)[["auc", "t"]]
        counted = markers[markers.index.isin(gene_at.index)]
        contrast = counted.reindex(range(len(omics.features))).assign(significant=True)
        for direction in ("up", "down"):
            lists[subtype, direction] = pd.Index(gene_at.loc[ranked(omics, contrast, direction, limit)])
    return lists

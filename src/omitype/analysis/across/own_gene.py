"""Markers whose expression follows the copy number or the methylation of their own gene."""

import numpy as np
import pandas as pd

from omitype.analysis.across.links import against_rest, judged, paired_rows, surest, within_subtypes
from omitype.analysis.expression import GeneTable
from omitype.analysis.genome.loci import CopyNumber
from omitype.analysis.markers.rule import is_sizeable
from omitype.analysis.omics import LabelledOmics, blocks


def copy_number_pairs(expression: GeneTable, copy_number: CopyNumber) -> pd.Series:
    """By gene, the position of the feature that measures its copy number."""
    features = pd.Series(copy_number.features_of(expression.genes), expression.genes)
    return features[features >= 0]


def methylation_pairs(expression: GeneTable, methylation: LabelledOmics) -> pd.Series:
    """By gene, the position of each of its probes."""
    by_name = np.argsort(methylation.name_rank)
    probes = pd.Series(by_name, methylation.genes[by_name])
    return probes[probes.index.isin(expression.genes)]


def own_gene_links(
    expression: GeneTable, cause: LabelledOmics, pairs: pd.Series, markers: pd.DataFrame, sign: int
) -> pd.DataFrame:
    """A row for each of the expression's `markers` that is among the `pairs`, with the feature that it follows best."""
    own = expression.omics
    markers = markers[markers["feature"].isin(own.features[expression.positions.to_numpy()])]
    markers = surest(markers[markers["gene"].isin(pairs.index)], pairs.index.nunique() * len(own.subtypes))
    candidates = pairs[pairs.index.isin(markers["gene"])]
    rows, cause_rows, group = paired_rows(own, cause)
    genes, features = expression.positions[candidates.index].to_numpy(), candidates.to_numpy()
    correlation, df = np.empty((2, len(genes)))
    for block in blocks(len(genes), len(rows)):
        pair = own.take(genes[block])[rows], cause.take(features[block])[cause_rows]
        correlation[block], df[block] = within_subtypes(*pair, group)
    linked = pd.DataFrame({"gene": candidates.index, "cause": cause.features[features]}, dtype=object)
    linked = linked.assign(correlation=correlation, df=df)
    contrasts = against_rest(cause.statistics.take(features), cause.subtypes, linked)
    contrasts["p_partner"] = contrasts["p_partner"].mask(
        ~is_sizeable(cause, contrasts) & contrasts["p_partner"].notna(), 1
    )
    contrasts = contrasts.rename(columns={"difference": "difference_cause"})
    links = markers[["subtype", "gene", "difference", "fdr_marker"]].astype({"gene": object}).merge(contrasts)
    return judged(links, sign).drop_duplicates(["subtype", "gene"])

"""How many mutations each patient has, and how much of the genome is gained or lost."""

from typing import Any

import numpy as np
import pandas as pd

from omitype.analysis.association.statistics import associate, with_fdr
from omitype.analysis.association.variables import Characteristic
from omitype.analysis.genome.loci import AUTOSOMES, MIN_LOG_RATIO, CopyNumber
from omitype.analysis.omics import LabelledOmics

MEASURES = ("mutations", "fraction_altered")
# A gene counts if this share of the patients had it sequenced, and a patient if this share of those genes was.
MIN_SEQUENCED = 0.9
_MIN_SHARE_OF_GENES = 0.8


def count_mutations(
    omics: LabelledOmics, table: pd.DataFrame, variants: pd.DataFrame | None
) -> tuple[pd.Series, dict[str, Any]]:
    """Each patient's count, and what was counted, as a row of `genome_coverage`.

    Where patients had different panels, only the genes that the panels share count, or the larger panel would pass
    for a higher burden. `table` is the omics as read, which may count a gene's mutations.
    """
    samples, values = omics.groups.index, table.to_numpy()[table.index.get_indexer(omics.groups.index)]
    gaps = np.isnan(values)
    shared = 1 - gaps.mean(axis=0) >= MIN_SEQUENCED
    if not shared.all():
        values, gaps = values[:, shared], gaps[:, shared]
    counts = pd.Series(values.sum(axis=1, where=~gaps, dtype=float), samples)
    unit = "mutated genes" if values.max(initial=0, where=~gaps) <= 1 else "mutations"
    if omics.genes.notna().mean() < _MIN_SHARE_OF_GENES:
        unit = "alterations"
    if variants is not None:
        counted = (variants["variant_class"] != "silent") & ~variants["gene"].isin(table.columns[~shared])
        listed = variants.loc[counted, "sample"].value_counts().reindex(samples, fill_value=0)
        if (listed >= counts).all():  # Otherwise this omics did not come from that list.
            counts, unit = listed.astype(float), "mutations"
    is_covered = shared.any() & (gaps.sum(axis=1) <= (1 - MIN_SEQUENCED) * shared.sum())
    coverage = {"unit": unit, "n_features": len(shared), "n_used": int(shared.sum())}
    return counts[is_covered], coverage


def fractions_of_loci(copy_number: CopyNumber) -> pd.DataFrame:
    changes = copy_number.changes
    gained, lost, measured = (cells.sum(axis=1) for cells in (changes > 0, changes < 0, ~np.isnan(changes)))
    return _fractions(pd.DataFrame({"gained": gained, "lost": lost, "all": measured}, copy_number.omics.groups.index))


def fractions_of_segments(segments: pd.DataFrame) -> pd.DataFrame:
    segments = segments[segments["chrom"].isin(AUTOSOMES) & segments["log2"].notna()]
    length, ratio = (segments["end"] - segments["start"] + 1).astype(float), segments["log2"]
    lengths = {"gained": length * (ratio > MIN_LOG_RATIO), "lost": length * (ratio < -MIN_LOG_RATIO), "all": length}
    return _fractions(pd.DataFrame(lengths).groupby(segments["sample"].to_numpy(object)).sum())


def _fractions(lengths: pd.DataFrame) -> pd.DataFrame:
    lengths = lengths[lengths["all"] > 0]
    gained, lost = lengths["gained"] / lengths["all"], lengths["lost"] / lengths["all"]
    return pd.DataFrame({"fraction_altered": gained + lost, "fraction_gained": gained, "fraction_lost": lost})


def burden_tests(burden: pd.DataFrame, groups: pd.Series, seed: int) -> pd.DataFrame:
    """The table `burden_tests`, from a table of `MEASURES` by sample."""
    variables = (Characteristic(name, "genome", burden[name].dropna()) for name in MEASURES if name in burden)
    return with_fdr(pd.DataFrame([{"measure": each.name} | associate(each, groups, seed) for each in variables]))

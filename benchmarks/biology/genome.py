"""The genome and the links between omics: known biology on real cohorts, and findings under shuffled labels.

python -m benchmarks.biology.genome known
python -m benchmarks.biology.genome shuffled
"""

import argparse

import numpy as np
import pandas as pd

import omitype
from benchmarks.panel import DATA, load
from omitype.analysis.across.summary import link_omics
from omitype.analysis.context import Context
from omitype.analysis.genome.summary import describe_genome
from omitype.analysis.markers import find_markers
from omitype.settings.loading import load_settings
from omitype.subtyping.subtypes import Subtyping


def tables_of(cohort, labels):
    context = Context(cohort, Subtyping(labels.dropna().to_frame("subtype")), None, load_settings(jobs=1))
    marked = [each for each in context.omics if each.layer != "copy_number"]  # These topics read no others.
    context.tables.update(find_markers(marked).tables)
    for analyse in (describe_genome, link_omics):
        context.tables.update(analyse(context).tables)
    return context.tables


def known():
    ucec = load("ucec_cptac")
    tables = tables_of(ucec, ucec.clinical["subtype"])
    subtypes = tables["genome_subtypes"].set_index("subtype")
    print(subtypes.to_string())
    assert list(subtypes["mutations"].nlargest(2).index) == ["POLE", "MSI-H"]
    assert subtypes["fraction_altered"].idxmax() == "CNV_high"
    genes = tables["mutations"]
    assert genes.query("subtype == 'CNV_high'")["feature"].iloc[0] == "TP53"
    assert genes.query("significant or rank <= 10")["driver"].all()
    print("Markers among the mutations:", genes.query("significant")["feature"].tolist())

    coad = load("coad_cptac")
    labels = coad.clinical["subtype"]
    binned = tables_of(coad, labels)
    segmented = tables_of(omitype.read(DATA / "cohorts/coad_cptac/raw/segments_hg19.seg.gz"), labels)
    for tables in (binned, segmented):
        best = tables["arms"].query("subtype == 'CMS2' and change == 'gain'").iloc[0]
        print(tables["genome_coverage"].iloc[-1].to_dict(), best.to_dict(), sep="\n")
        assert best["arm"] == "20q" and best["significant"]
    both = binned["burden"].merge(segmented["burden"], on="sample")
    first, second = both["fraction_altered_x"].dropna(), both["fraction_altered_y"]
    print(f"Fraction altered: r = {first.corr(second):.4f}, largest difference {(first - second).abs().max():.3f}")
    arms = binned["arms"].merge(segmented["arms"], on=["subtype", "arm", "change"])
    print(f"Arms: r = {arms['share_x'].corr(arms['share_y']):.4f}")
    print(pd.crosstab(arms["significant_x"], arms["significant_y"], rownames=["bins"], colnames=["segments"]))
    assert first.corr(second) > 0.99


def findings(tables):
    """Whether each family of tests found anything."""
    found = {"burden": (tables["burden_tests"]["fdr"] < 0.05).any()} if "burden_tests" in tables else {}
    if "arms" in tables:
        found["arms"] = tables["arms"]["significant"].any()
    if "mutations" in tables:
        found["genes"] = tables["mutations"]["significant"].any()
    for row in tables.get("link_coverage", pd.DataFrame()).itertuples():
        links = tables.get("linked_mirnas" if row.layer == "mirna" else "linked_genes")
        found[f"{row.layer} links"] = links is not None and links["significant"].any()
    return found


def shuffled(names, n_shuffles):
    for name in names:
        cohort, rng = load(name), np.random.default_rng(0)
        if "mrna" in cohort.views:  # The other omics have no part in these topics.
            cohort = cohort.subset(omics=set(cohort.views) - {"protein", "phospho", "rppa"})
        labels = cohort.clinical["subtype"].dropna()
        shuffles = (pd.Series(rng.permutation(labels), labels.index) for _ in range(n_shuffles))
        counts = pd.DataFrame([findings(tables_of(cohort, each)) for each in shuffles]).sum()
        print(name, f"of {n_shuffles} shuffles:", counts.to_dict(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["known", "shuffled"])
    parser.add_argument("--cohorts", nargs="+", default=["nci60", "coad_cptac", "ucec_cptac", "brca"])
    parser.add_argument("--shuffles", type=int, default=100)
    arguments = parser.parse_args()
    known() if arguments.check == "known" else shuffled(arguments.cohorts, arguments.shuffles)

"""Results for the tests of figures and pages, full of names that must stay text."""

from functools import cache

import numpy as np
import pandas as pd

import omitype
from omitype import analysis, simulate

SCRIPT, FORMULA, PATH = "<script>window.hit=1</script>", "=1+1", "../x"
NAMES = [SCRIPT, FORMULA, PATH, "$\\frac$ & \x01", "{=A1}"]
CASES = ("fit", "foreign", "validation", "comparison")


@cache
def cohort():
    plain = simulate.cohort(
        70, 3, omics={"mrna": 80, "mutation": 20}, separation=9, missing_omics=0.1, n_batches=2, seed=1
    )
    samples = dict(zip(plain.samples, [name.replace(FORMULA, f"x{FORMULA}") for name in NAMES], strict=False))
    mrna, mutation = (plain.views[name].rename(index=samples) for name in ("mrna", "mutation"))
    clinical = plain.clinical.rename(index=samples)
    # The strongest features get the names, so that the figures show them.
    strongest = mrna.groupby(clinical["subtype"]).mean().std().div(mrna.std()).nlargest(len(NAMES)).index
    mrna = mrna.rename(columns=dict(zip(strongest, NAMES, strict=True)))
    for name in (SCRIPT, FORMULA, PATH):
        clinical[name] = np.resize([SCRIPT, FORMULA, PATH], len(clinical))
    return omitype.Cohort({PATH: mrna, SCRIPT: mutation}, clinical=clinical)


@cache
def fitted():
    """A whole run, with every table that a fit can have."""
    sets = {"named": {name: list(cohort().views[PATH].columns[start::5]) for start, name in enumerate(NAMES)}}
    result = omitype.run(cohort(), method="kmeans", k=3, truth="subtype", signature=True, jobs=1)
    tables = tables_of(result)
    labels = result.subtypes["subtype"]
    tables |= analysis.find_pathways(analysis.labelled_omics(cohort(), labels), sets).tables
    tables["pathways"] = pd.DataFrame(
        {"omics": PATH, "collection": FORMULA, "subtype": ["S1", "S2", "S1"], "direction": ["up", "up", "down"]}
        | {"term": NAMES[:3], "gene_ratio": [0.1, 0.4, 0.2], "p": 1e-5, "fdr": [0.04, 1e-9, 0.01], "redundant_with": ""}
        | {"genes": "a, b"}
    )
    steps = {"step": range(20), "loss": np.linspace(2, 1, 20)}
    tables["training"] = pd.DataFrame({"method": "dilcr", "stage": "pretraining", "term": "kl"} | steps)
    tables["attention"] = pd.DataFrame({"sample": labels.index, PATH: 0.7, SCRIPT: 0.3})
    return result, tables


def tables_of(result):
    return ({"subtypes": result.subtypes.reset_index()} if len(result.subtypes) else {}) | result.tables


@cache
def foreign():
    """A report on another tool's labels, which are any text."""
    labels = cohort().clinical["subtype"].map({"T1": SCRIPT, "T2": FORMULA, "T3": PATH})
    labels.iloc[:2] = "a subtype of two patients, with a name that goes on and on"
    return omitype.characterise(cohort(), labels, truth="subtype", jobs=1)


@cache
def validated():
    return omitype.predict(fitted()[0], cohort(), jobs=1)


@cache
def compared():
    one_omics = omitype.Cohort({PATH: cohort().views[PATH]}, clinical=cohort().clinical)
    return omitype.compare(one_omics, methods=["kmeans", "spectral"], k=3, truth="subtype", jobs=1)


def results(case):
    """The tables, the summary and the kind of page."""
    if case == "fit":
        return fitted()[1], fitted()[0].summary, "subtypes"
    result = {"foreign": foreign, "validation": validated, "comparison": compared}[case]()
    return tables_of(result), result.summary, "subtypes" if case == "foreign" else case

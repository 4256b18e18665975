"""Simulated cohorts with models trained on their planted subtypes, which spares the tests a clustering."""

from functools import cache

from omitype import Cohort, simulate
from omitype.model import train
from omitype.preprocess import prepare
from omitype.subtyping.subtypes import Subtyping

OMICS = {"mrna": 300, "methylation": 200, "protein": 60}


def truth(cohort):
    return cohort.clinical["subtype"].str.replace("T", "S")


def fit_inputs(cohort, labels=None, **preparing):
    preparation = prepare(cohort, **preparing)
    labels = truth(cohort) if labels is None else labels
    return cohort, preparation, Subtyping(labels[preparation.data.samples].to_frame("subtype"))


def model_of(cohort, labels=None, **preparing):
    return train(*fit_inputs(cohort, labels, **preparing), method="kmeans")


def halves(cohort):
    return cohort.subset(cohort.samples[::2]), cohort.subset(cohort.samples[1::2])


def changed(cohort, **views):
    return Cohort(cohort.views | views, cohort.clinical)


@cache
def study():
    """A model, its training cohort, and as many new patients."""
    old, new = halves(simulate.cohort(400, 3, omics=OMICS, separation=8, missing_omics=0.1, seed=1))
    return model_of(old), old, new


def accuracy(table, cohort):
    return (table["subtype"] == truth(cohort)[table.index]).mean()

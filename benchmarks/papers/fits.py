"""Fitting and scoring, as every experiment does it."""

from functools import cache

import pandas as pd

from benchmarks import panel
from omitype.analysis.agreement.summary import scores
from omitype.methods.registry import create
from omitype.preprocess import prepare

SEEDS = range(3)
# The patients and labels of the MOCSS paper's breast cancer set.
PAPER_COHORT = "brca_mocss"


@cache
def prepared(name, patients="complete"):
    return prepare(panel.load(name, patients)).data


def labels_of(method, data, k, seed, **parameters):
    estimator = create(method, k, seed, **parameters).fit(data)
    return pd.Series(estimator.labels_, index=estimator.samples_)


def against_published(variants, seeds=SEEDS, cohorts=None):
    """One row of scores per variant, cohort and seed. `variants` maps a label to (method, parameters)."""
    rows = []
    for name in cohorts or (*panel.panel_names(), PAPER_COHORT):
        truth, k = panel.load(name).clinical["subtype"], panel.published_k(name)
        for variant, (method, parameters) in variants.items():
            for seed in seeds:
                labels = labels_of(method, prepared(name), k, seed, **parameters)
                rows.append({"variant": variant, "cohort": name, "seed": seed} | scores(truth, labels))
    return pd.DataFrame(rows)

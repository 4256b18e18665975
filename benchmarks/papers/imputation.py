"""DILCR under each treatment of missing data (its paper's Table S7)."""

from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from benchmarks import panel
from benchmarks.papers.fits import SEEDS, labels_of
from benchmarks.papers.tables import mean_and_spread, publish
from omitype.analysis.agreement.summary import scores
from omitype.analysis.survival import logrank_permutation
from omitype.clinical import interpret
from omitype.preprocess import Missing, prepare

COLUMNS = {"complete": "NMI, complete patients", "nmi": "NMI, all clustered", "logp": "-log10 p, all clustered"}


def main():
    rows = []
    for name, choice in product(panel.panel_names(), get_args(Missing)):
        cohort = panel.load(name)
        truth, endpoint = cohort.clinical["subtype"], interpret(cohort.clinical).endpoints[0]
        data = prepare(cohort, missing=choice).data
        for seed in SEEDS:
            labels = labels_of("dilcr", data, panel.published_k(name), seed)
            row = {"`--missing`": choice, "seed": seed, "nmi": scores(truth, labels)["nmi"]}
            row["complete"] = scores(truth[panel.load(name, "complete").samples], labels)["nmi"]
            row["logp"] = -np.log10(logrank_permutation(endpoint, labels, smallest_p=1e-5).p)
            rows.append(row)
    table = {title: mean_and_spread(pd.DataFrame(rows), ["`--missing`"], column) for column, title in COLUMNS.items()}
    publish("imputation", pd.DataFrame(table))


if __name__ == "__main__":
    main()

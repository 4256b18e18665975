"""What picking k by the survival p-value adds to it, as the DILCR paper's Table 2 does."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks import panel
from benchmarks.papers.fits import SEEDS, labels_of, prepared
from benchmarks.papers.tables import publish
from omitype.analysis import count_enriched
from omitype.analysis.survival import logrank_permutation
from omitype.clinical import interpret
from omitype.methods.registry import METHODS

KS = (3, 4, 5)
COMPARED = {"mocss": SEEDS, "dilcr": SEEDS, "snf": [0], "rmkl": [0]}


def outcomes(name, labels, patients="all"):
    """The permutation log-rank test of a labelling of that cohort, and its number of enriched clinical variables."""
    clinical = interpret(panel.load(name, patients).clinical)
    p = logrank_permutation(clinical.endpoints[0], labels, smallest_p=1e-5).p
    return {"logp": -np.log10(p), "significant": p < 0.05, "enriched": count_enriched(labels, clinical)}


def cohort_rows(name):
    for method, seeds in COMPARED.items():
        for seed, k in product(seeds, KS):
            tests = outcomes(name, labels_of(method, prepared(name), k, seed), "complete")
            yield {"Method": METHODS[method].title, "cohort": name, "k": k, "seed": seed} | tests


def main():
    rows = pd.DataFrame(row for name in [*panel.panel_names(), "skcm"] for row in cohort_rows(name))
    picked = rows.loc[rows.groupby(["Method", "cohort", "seed"], sort=False)["logp"].idxmax()]
    parts = {f"k = {k}": rows[rows["k"] == k] for k in KS} | {"k picked by p": picked}
    means = {title: part.groupby("Method", sort=False)["logp"].mean() for title, part in parts.items()}
    publish("survival", pd.DataFrame(means).map("{:.2f}".format))


if __name__ == "__main__":
    main()

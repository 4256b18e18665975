"""What the experiments with added noise and deleted values share."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks import panel
from benchmarks.papers.fits import labels_of
from benchmarks.papers.tables import side_by_side
from omitype.analysis.agreement.summary import scores
from omitype.preprocess import ViewOptions, prepare, recognise_kind

COHORT = "brca"
VARIANTS = {
    "k-means": ("kmeans", {}),
    "DILCR-DI": ("dilcr", {"contrastive": False}),
    "DILCR": ("dilcr", {}),
    "MOCSS": ("mocss", {}),
}


def under_damage(damage, levels, heading):
    """The table of NMI on the breast cohort after `damage(table, level, rng)` to every omics, over five seeds."""
    cohort, rows = panel.load(COHORT, "complete"), []
    # Damage must not change how an omics is transformed, nor have its features dropped as mostly missing.
    options = {name: ViewOptions(recognise_kind(view.to_numpy()), max_missing=1) for name, view in cohort.views.items()}
    for level, seed in product(levels, range(5)):
        rng = np.random.default_rng(seed)
        data = prepare({name: damage(view, level, rng) for name, view in cohort.views.items()}, options).data
        for variant, (method, parameters) in VARIANTS.items():
            labels = labels_of(method, data, panel.published_k(COHORT), seed, **parameters)
            row = {"variant": variant, heading: f"{level:.0%}", "seed": seed}
            rows.append(row | scores(cohort.clinical["subtype"], labels))
    return side_by_side(pd.DataFrame(rows), [heading])

"""MOCSS's batch size, code width, depth and temperature, one at a time (its paper's Figure 2)."""

import pandas as pd

from benchmarks.papers.fits import PAPER_COHORT, against_published
from benchmarks.papers.tables import publish

SWEEPS = {
    "batch_size": (32, 64, 128, 256),
    "code_width": (32, 64, 128, 256),
    "depth": (5, 7, 9, 11, 13),
    "temperature": (0.1, 0.2, 0.4, 0.7, 1.0),
}


def line(name, values):
    rows = against_published({value: ("mocss", {name: value}) for value in values}, range(5), [PAPER_COHORT])
    means = rows.groupby("variant", sort=False)[["nmi", "ari"]].mean().map("{:.3f}".format)
    listed = {"Values": map(str, values), "BRCA NMI": means["nmi"], "BRCA ARI": means["ari"]}
    return {"Setting": f"`{name}`"} | {title: ", ".join(cells) for title, cells in listed.items()}


if __name__ == "__main__":
    publish("mocss_sweeps", pd.DataFrame(line(*sweep) for sweep in SWEEPS.items()).set_index("Setting"))

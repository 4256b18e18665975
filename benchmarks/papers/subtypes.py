"""Every method against the published subtypes and the outcomes (MOCSS's Figure 1 and Table 5, DILCR's Table 2).

python -m benchmarks.papers.subtypes FOLDER

It scores the labels that benchmarks.papers.comparators keeps in FOLDER, and first makes the fits that FOLDER lacks.
"""

import argparse
from pathlib import Path

import pandas as pd
from joblib import Memory

from benchmarks import panel
from benchmarks.papers import comparators
from benchmarks.papers.fits import PAPER_COHORT
from benchmarks.papers.survival import outcomes
from benchmarks.papers.tables import publish
from omitype.analysis.agreement.summary import scores
from omitype.methods.registry import METHODS


def scored(name, labels):
    """Agreement with the published subtypes, and on the panel the tests of survival and clinical variables."""
    found = dict(scores(panel.load(name).clinical["subtype"], labels))
    return found | outcomes(name, labels) if name in panel.panel_names() else found


def rows_of(folder, method):
    """One row for each cohort that the method did not refuse."""
    remembered = Memory(folder / "scores", verbose=0).cache(scored)
    for part in ("cohorts", "breast"):
        comparators.complete(folder / f"{method}.tsv", method, part)
        for name in comparators.fits_of(part)[0]:
            if (path := comparators.labels_file(folder, method, part, name)).exists():
                labels = pd.read_csv(path, sep="\t", index_col=0, dtype=str).squeeze("columns")
                yield {"Method": METHODS[method].title, "cohort": name} | remembered(name, labels)


def table(rows):
    on_panel = rows[rows["cohort"].isin(panel.panel_names())]
    on_paper_cohort = rows[rows["cohort"] == PAPER_COHORT]
    wide = rows.drop([*on_panel.index, *on_paper_cohort.index])

    def column(part, value, statistic="mean", digits=3):
        return part.groupby("Method", sort=False)[value].agg(statistic).map(f"{{:.{digits}f}}".format)

    subtypes = {
        "Panel NMI": column(on_panel, "nmi"),
        "Wide NMI": column(wide, "nmi"),
        "BRCA NMI": column(on_paper_cohort, "nmi"),
        "BRCA ARI": column(on_paper_cohort, "ari"),
        "BRCA accuracy": column(on_paper_cohort, "accuracy"),
    }
    survival = {
        "Mean -log10 p": column(on_panel, "logp", digits=2),
        "Cohorts with p < 0.05": column(on_panel, "significant", "sum", digits=0),
        "Enriched variables": column(on_panel, "enriched", digits=2),
    }
    return pd.DataFrame(subtypes | survival, index=rows["Method"].unique()).fillna("").rename_axis("Method")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    publish("subtypes", table(pd.DataFrame(row for method in METHODS for row in rows_of(folder, method))))


if __name__ == "__main__":
    main()

"""False alarms and power of the search for sample mix-ups, on real cohorts and on simulated ones.

python -m benchmarks.mix_ups real
python -m benchmarks.mix_ups null
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.panel import DATA, load
from omitype import Cohort, simulate
from omitype.preprocess import Prepared, View, prepare
from omitype.subtyping.mismatches import find_mismatches

N_SWAPPED, N_TRIALS = 4, 10


def with_swaps(data, omics, rng):
    """The cohort with pairs of profiles exchanged among patients who have another omics, and each one's true owner."""
    view = data.views[omics]
    chosen = rng.choice(np.flatnonzero(data.present[view.rows].sum(axis=1) > 1), N_SWAPPED, replace=False)
    scores = view.axes.scores.copy()
    scores[chosen] = scores[chosen[::-1]]
    changed = View(view.kind, view.rows, scores, scores, view.weight)
    changed.axes = replace(view.axes, scores=scores)
    names = data.samples[view.rows[chosen]]
    return Prepared(data.samples, {**data.views, omics: changed}), dict(zip(names, names[::-1], strict=True))


def trials(name, data):
    """One row for each omics: what is flagged as it is, and what becomes of planted swaps."""
    flagged = set(find_mismatches(data)["sample"])
    for omics in data.views:
        counts = dict.fromkeys(["found", "right_partner", "right_omics", "wrong_omics", "bystanders"], 0)
        for seed in range(N_TRIALS):
            swapped, owners = with_swaps(data, omics, np.random.default_rng(seed))
            table = find_mismatches(swapped)
            hits = table[table["sample"].isin(owners)]
            blamed = hits[hits["omics_identified"].astype(bool)]
            counts["found"] += hits["sample"].nunique()
            counts["right_partner"] += hits[hits["best_match"] == hits["sample"].map(owners)]["sample"].nunique()
            counts["right_omics"] += int((blamed["omics"] == omics).sum())
            counts["wrong_omics"] += int((blamed["omics"] != omics).sum())
            counts["bystanders"] += len(set(table["sample"]) - set(owners) - flagged)
        facts = {"cohort": name, "patients": len(data), "flagged": len(flagged), "omics": omics}
        yield facts | {"planted": N_SWAPPED * N_TRIALS} | counts


def real_cohorts():
    for folder in sorted((DATA / "cohorts").iterdir()):
        if len(list(folder.glob("*.tsv.gz"))) > 1:
            yield folder.name, prepare(load(folder.name)).data.axes_only()
            load.cache_clear()


def real(cohorts):
    rows = []
    for name, data in cohorts:
        if len(found := find_mismatches(data)):
            print(f"{name}, as it is:\n{found.to_string(index=False)}\n")
        rows += trials(name, data)
    table = pd.DataFrame(rows)
    print(table.to_string(index=False))
    print(table.groupby("omics").sum(numeric_only=True).iloc[:, 2:].to_string())
    print(table.drop_duplicates("cohort")[["patients", "flagged"]].sum(), table.iloc[:, 4:].sum(), sep="\n")


def simulated():
    """Cohorts from `omitype.simulate`."""
    designs = product((30, 60, 150, 500), (1, 3, 6), (2, 3), (0, 0.2), range(5))
    for seed, (n_patients, n_subtypes, n_omics, missing, _) in enumerate(designs):
        omics = dict(list({"mrna": 300, "protein": 100, "methylation": 200}.items())[:n_omics])
        yield simulate.cohort(n_patients, n_subtypes, omics=omics, missing_omics=missing, seed=seed)


def factor_models():
    """Three omics whose factors are shared in part, from barely to wholly, in patients of unequal assay quality."""
    designs = product((40, 100, 300, 1000), (2, 5, 12, 30), (0.3, 0.5, 0.7, 0.9, 1), range(3))
    for seed, (n_patients, n_factors, shared, _) in enumerate(designs):
        rng, views = np.random.default_rng(seed), {}
        common = rng.normal(size=(n_patients, n_factors))
        for name in "abc":
            factors = np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.normal(size=common.shape)
            noise = rng.normal(size=(n_patients, 100)) * rng.lognormal(0, 0.5, (n_patients, 1))
            values = factors @ rng.normal(size=(n_factors, 100)) + noise
            views[name] = pd.DataFrame(values).add_prefix("f").add_prefix("P", axis="index")
        yield Cohort(views)


def null():
    for cohorts in (simulated, factor_models):
        flagged = [find_mismatches(prepare(cohort).data)["sample"].nunique() for cohort in cohorts()]
        print(f"{cohorts.__name__}: {sum(flagged)} samples, in {np.count_nonzero(flagged)} of {len(flagged)} cohorts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["real", "null"])
    real(real_cohorts()) if parser.parse_args().part == "real" else null()

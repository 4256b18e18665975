"""Measure the classifier of new patients: held-out agreement, calibration, a second cohort and nonsense input.

python -m benchmarks.prediction [--method NAME] [--splits N] [--cache FOLDER] [held-out metabric nonsense signature]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.optimize import linear_sum_assignment

import omitype
from benchmarks.panel import load, nmi, panel_names, published_k
from omitype.analysis.survival import logrank_permutation
from omitype.clinical import interpret
from omitype.methods.registry import DEFAULT_METHOD, create
from omitype.model import UNCLASSIFIED, find_signature, train
from omitype.preprocess import prepare
from omitype.subtyping.fitting import find_subtypes

PANEL_SIZE = 100
CONFIDENT = 0.7


def cluster(name, samples, method, seed=0):
    return find_subtypes(load(name).subset(samples).views, method=method, k=published_k(name), seed=seed).subtyping


class Fits:
    """Fits of panel cohorts. Only the clustering is cached, so the model is always today's."""

    def __init__(self, method, cache):
        self.method, self.cluster = method, Memory(cache, verbose=0).cache(cluster)

    def inputs(self, name, samples=None, seed=0):
        samples = sorted(load(name).samples if samples is None else samples)
        cohort = load(name).subset(samples)
        preparation = prepare(cohort, default=create(self.method, 2).view_options())
        return cohort, preparation, self.cluster(name, samples, self.method, seed)

    def model(self, name, samples=None, seed=0):
        return train(*self.inputs(name, samples, seed), method=self.method)

    def split(self, name, number):
        """A model of 80%, the other 20%, and everyone's subtypes in the fit on all, under the model's names."""
        cohort, rng = load(name), np.random.default_rng(number)
        seen, unseen = np.split(rng.permutation(cohort.samples), [round(0.8 * len(cohort.samples))])
        inputs = self.inputs(name, seen)
        part = inputs[2].subtypes["subtype"]
        whole = self.cluster(name, sorted(cohort.samples), self.method, 0).subtypes["subtype"]
        # Names are matched on the 80% alone.
        counts = pd.crosstab(whole[part.index], part)
        rows, columns = linear_sum_assignment(counts, maximize=True)
        reference = whole.map(dict(zip(counts.index[rows], counts.columns[columns], strict=True)))
        ceiling = (reference[part.index] == part).mean()
        return train(*inputs, method=self.method), cohort.subset(unseen), reference, ceiling


def held_out(fits, n_splits):
    calls, ceilings = [], []
    for name in panel_names():
        for number in range(n_splits):
            model, unseen, reference, ceiling = fits.split(name, number)
            mrna = unseen.views["mrna"]
            few = mrna.sample(PANEL_SIZE, axis="columns", random_state=number)
            for given, views in {"all": unseen, "mRNA": {"mrna": mrna}, f"{PANEL_SIZE} genes": {"mrna": few}}.items():
                table = model.classify(views).subtypes
                table = table.assign(agrees=table["subtype"] == reference[table.index], cohort=name, given=given)
                calls.append(table.assign(unclassified=table["subtype"] == UNCLASSIFIED))
            ceilings.append({"cohort": name, "the two fits": ceiling, "cross-validated": model.agreement})
    calls = pd.concat(calls)
    by_cohort = calls.groupby(["cohort", "given"], sort=False)["agrees"].mean().unstack()
    by_cohort = by_cohort.join(pd.DataFrame(ceilings).groupby("cohort").mean())
    by_cohort.loc["mean"] = by_cohort.mean()
    show("Held-out agreement with the fit on everyone; unclassified counts as wrong", by_cohort)
    show("Left out", calls.groupby("given")[["unclassified", "out_of_distribution"]].mean())
    called = calls[~calls["unclassified"]]
    bins = pd.cut(called["confidence"], [0, 0.5, 0.7, 0.9, 1])
    reliability = called.groupby(["given", bins], observed=True).agg(
        n=("agrees", "size"), confidence=("confidence", "mean"), agrees=("agrees", "mean")
    )
    show("Calibration", reliability)


def metabric(fits, n_splits):
    cohort, rows = load("metabric"), []
    for seed in range(n_splits):
        prediction = fits.model("brca", seed=seed).classify(cohort, calibrate=True)
        labels = prediction.subtypes["subtype"]
        test = logrank_permutation(interpret(cohort.clinical).endpoints[0], labels, 0)
        rows.append(
            {
                "genes": prediction.coverage["n_matched"].sum(),
                "nmi": nmi(cohort, labels.index, labels),
                "unclassified": (labels == UNCLASSIFIED).mean(),
                "information": prediction.subtypes["information"].mean(),
                "p": f"{'<= ' if test.p_is_bound else ''}{test.p:.1e}",
                "p_chi2": f"{test.p_chi2:.1e}",
            }
        )
    show("brca applied to metabric, by seed; unclassified is a class of its own", pd.DataFrame(rows))


def nonsense(fits, n_splits):
    """The share of confident calls on each omics alone; a refusal counts as none."""
    rows, rng = [], np.random.default_rng(0)
    for name in panel_names():
        model, unseen, _, _ = fits.split(name, 0)
        for omics, table in unseen.views.items():
            kind = model.omics[omics].transform.scale.kind
            cases = {"as it is": table, "permuted": table.set_axis(rng.permutation(table.columns), axis="columns")}
            offsets = rng.normal(0, 1, table.shape[1])
            if kind == "logged":
                cases["another platform"] = table + offsets
                cases["counts for logs"] = (2**table - 1).round()
            if kind == "counts":
                cases["another platform"] = table * 2**offsets
                cases["logs for counts"] = np.log2(1 + table.clip(lower=0))
            usual = calls_of(model, omics, table)[0]["subtype"]
            for case, given in cases.items():
                calls, refused = calls_of(model, omics, given)
                alone = pd.concat(calls_of(model, omics, given.iloc[[row]])[0] for row in range(10))
                sure = alone["confidence"] >= CONFIDENT
                rows.append(
                    {
                        "case": case,
                        "refused": refused,
                        "confident": (calls["confidence"] >= CONFIDENT).mean(),
                        "alone": sure.mean(),
                        "alone_and_changed": (sure & (alone["subtype"] != usual[alone.index])).mean(),
                    }
                )
    summary = pd.DataFrame(rows).groupby("case")
    table = summary.agg(tables=("refused", "size"), refused=("refused", "sum"), confident=("confident", "mean"))
    table = table.assign(worst=summary["confident"].max()).join(summary[["alone", "alone_and_changed"]].mean())
    show(f"Share of calls with a confidence of {CONFIDENT} or more, as a cohort and one patient at a time", table)


def calls_of(model, omics, table):
    """The calls, and whether the table was refused."""
    try:
        return model.classify({omics: table}).subtypes, False
    except omitype.InputError:
        return pd.DataFrame({"subtype": UNCLASSIFIED, "confidence": 0.0}, index=table.index), True


def signature(fits, n_splits):
    rows = {name: find_signature(*fits.inputs(name))["signature_agreement"].iloc[-1, -1] for name in panel_names()}
    show("Cross-validated agreement of the signature", pd.Series(rows | {"mean": np.mean(list(rows.values()))}))


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def main():
    parts = {"held-out": held_out, "metabric": metabric, "nonsense": nonsense, "signature": signature}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--cache", type=Path, help="keep the clusterings in this folder")
    arguments = parser.parse_args()
    fits = Fits(arguments.method, arguments.cache)
    for part in arguments.parts:
        parts[part](fits, arguments.splits)


if __name__ == "__main__":
    main()

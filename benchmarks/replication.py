"""Measure the verdict on replication where it should be true and where it should not.

python -m benchmarks.replication [--published] [--cache FOLDER] [matrix halves metabric false levels]
"""

import argparse
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

import omitype
from benchmarks.panel import load, panel_names
from benchmarks.prediction import CONFIDENT, Fits, calls_of, show
from omitype.methods.registry import DEFAULT_METHOD
from omitype.model import train
from omitype.model.replication import MIN_COHORT
from omitype.preprocess import prepare
from omitype.subtyping.subtypes import Subtyping

RELATED = ({"luad", "lusc"}, {"stad", "coad"})
WORDS = {True: "true", False: "false", None: "null"}
N_ALONE = 100


class Models:
    """Models of the panel's cohorts and of their first halves, on the method's subtypes or the published ones."""

    def __init__(self, fits, published):
        self.fits, self.published, self.of = fits, published, cache(self._train)

    def _train(self, name, half=False):
        samples = halves_of(name)[0] if half else load(name).samples
        if not self.published:
            return self.fits.model(name, samples)
        cohort = load(name).subset(sorted(samples))
        preparation = prepare(cohort)
        labels = cohort.clinical[["subtype"]].reindex(preparation.data.samples)
        return train(cohort, preparation, Subtyping(labels), method="published")


def halves_of(name):
    samples = np.random.default_rng(0).permutation(load(name).samples)
    return np.split(samples, [len(samples) // 2])


def second_half(name):
    return load(name).subset(sorted(halves_of(name)[1]))


def judge(model, views, calibrate):
    """The verdict as a word, and the table of subtypes."""
    try:
        replication = model.classify(views, calibrate, validate=True).replication
    except omitype.InputError:
        return "refused", pd.DataFrame()
    return (WORDS[replication.replicated], replication.table) if replication else ("null", pd.DataFrame())


def matrix(models):
    rows, tables = [], []
    for source, target in permutations(panel_names(), 2):
        word, table = judge(models.of(source), {"mrna": load(target).views["mrna"]}, True)
        related = {source, target} in RELATED
        rows.append({"model": source, "cohort": target, "related": related, "replicated": word})
        tables += [] if related else [table]
    rows = pd.DataFrame(rows)
    show("Each model on every other cohort's mRNA", rows.pivot(index="model", columns="cohort", values="replicated"))
    show("Verdicts, without related tissues", rows.query("not related")["replicated"].value_counts())
    show("Their subtypes", pd.concat(tables)["verdict"].value_counts())


def halves(models):
    rows = {}
    for name in panel_names():
        model, new = models.of(name, True), second_half(name)
        cases = {"as it is": (new, False), "calibrated": (new, True), "mRNA": (new.subset(omics=["mrna"]), True)}
        rows[name] = {case: judge(model, *given)[0] for case, given in cases.items()}
    show("Each cohort's second half, in a model of its first", pd.DataFrame(rows).T)


def metabric(models):
    model, cohort = models.of("brca"), load("metabric")
    prediction = model.classify(cohort, calibrate=True)
    commonest = pd.crosstab(prediction.subtypes["subtype"], cohort.clinical["subtype"]).idxmax(axis="columns")
    table = prediction.replication.table.set_index("subtype").assign(mostly=commonest).drop(columns="reason")
    show(f"brca in metabric: replicated is {WORDS[prediction.replication.replicated]}", table)


def continuum(cohort, rng):
    """Gaussian patients with the cohort's rank correlations, within and between omics."""
    mixing, views = rng.normal(size=(len(cohort.samples),) * 2), {}
    for name, table in cohort.views.items():
        scores = np.nan_to_num(norm.ppf(table.rank() / (table.count() + 1)))
        rows = cohort.samples.get_indexer(table.index)
        values = mixing[np.ix_(rows, rows)] @ scores / np.sqrt(len(rows))
        views[name] = pd.DataFrame(values, table.index, table.columns)
    return views


def false(models):
    """Second halves, changed so that some or all of the subtypes are not there."""
    rows, absent, rng = [], [], np.random.default_rng(0)
    for name in panel_names():
        model, new = models.of(name, True), second_half(name)
        permuted = {key: view.set_axis(rng.permutation(view.columns), axis=1) for key, view in new.views.items()}
        rows.append(("features permuted", judge(model, permuted, True)[0]))
        rows.append(("a continuum", judge(model, continuum(new, rng), True)[0]))
        calls = model.classify(new).subtypes["subtype"]
        for subtype in (each for each in model.learned if (calls == each).sum() >= MIN_COHORT):
            for case, calibrate in {"one subtype absent": False, "one absent, calibrated": True}.items():
                word, table = judge(model, new.subset(calls.index[calls != subtype]), calibrate)
                rows.append((case, word))
                absent += [(case, table.set_index("subtype")["verdict"][subtype])] if len(table) else []
    for title, pairs in {"Verdicts on changed second halves": rows, "Verdicts on the absent subtype": absent}.items():
        show(title, pd.DataFrame(pairs, columns=["case", "verdict"]).value_counts().unstack(fill_value=0))


def levels(models):
    """Other tissues without calibration, in each omics whose values carry their levels in both cohorts."""
    rows = []
    for source, target in permutations(panel_names(), 2):
        model = models.of(source)
        for omics in sorted(model.omics.keys() & load(target).views.keys()):
            table, other = load(target).views[omics], models.of(target).omics[omics]
            alike = model.omics[omics].transform.scale.kind == other.transform.scale.kind
            if alike and model.omics[omics].level_weights.any() and other.level_weights.any():
                calls, refused = calls_of(model, omics, table)
                rows_alone = np.linspace(0, len(table) - 1, N_ALONE).astype(int)
                alone = pd.concat(calls_of(model, omics, table.iloc[[row]])[0] for row in rows_alone)
                confident = [(each["confidence"] >= CONFIDENT).mean() for each in (calls, alone)]
                rows.append((source, target, omics, refused, *confident))
    table = pd.DataFrame(rows, columns=["model", "cohort", "omics", "refused", "as a cohort", "one at a time"])
    show(f"Share of another tissue's patients with a confidence of {CONFIDENT} or more", table)
    show("Mean", table.iloc[:, 3:].mean())


def main():
    parts = {"matrix": matrix, "halves": halves, "metabric": metabric, "false": false, "levels": levels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--published", action="store_true", help="train on the published subtypes")
    parser.add_argument("--cache", type=Path, help="keep the clusterings in this folder; empty it if they change")
    arguments = parser.parse_args()
    models = Models(Fits(arguments.method, arguments.cache), arguments.published)
    for part in arguments.parts:
        parts[part](models)


if __name__ == "__main__":
    main()

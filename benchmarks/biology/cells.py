"""The microenvironment, published signatures and drug response: known answers, and findings where there are none.

python -m benchmarks.biology.cells published shuffled stroma drugs speed
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.panel import load
from omitype import Cohort
from omitype.analysis.context import Context
from omitype.analysis.drugs.topic import DRUGS
from omitype.analysis.known.topic import KNOWN
from omitype.analysis.microenvironment.scores import markers
from omitype.analysis.microenvironment.topic import MICROENVIRONMENT
from omitype.io.drug_screen import DrugScreen
from omitype.io.templates import read_templates
from omitype.report.blocks import Finding, Results, unfolded
from omitype.settings.loading import load_settings
from omitype.subtyping.subtypes import Subtyping

OWN_CANCER = ["gbm", "lgg", "brca", "metabric", "lihc", "blca", "laml"]
OTHER_CANCER = [
    "coad_cptac",
    "ucec_cptac",
    "coad",
    "kirc",
    "luad",
    "lusc",
    "stad",
    "mb_kool",
    "mb_cavalli",
    "meso_tcga",
]
N_SHUFFLES, N_PLANTED, N_NOISE = 100, 20, 500


def context_of(name, **more):
    cohort = load(name)
    labels = cohort.clinical[["subtype"]].dropna()
    return Context(
        Cohort({"mrna": cohort.views["mrna"]}, cohort.clinical), Subtyping(labels), None, load_settings(), **more
    )


def relabelled(context, labels):
    return replace(context, subtyping=Subtyping(pd.DataFrame({"subtype": np.asarray(labels)}, context.labels.index)))


def describe(context, topics=(MICROENVIRONMENT, KNOWN)):
    """The topics' tables, and by topic its sentences for the top of the page."""
    sentences = {}
    for topic in topics:
        context.tables.update(topic.analyse(context).tables)
        results = Results(context.tables | {"subtypes": context.labels.reset_index()}, {})
        blocks = unfolded(topic.sections[0].build(results))
        sentences[topic.name] = [block.text for block in blocks if isinstance(block, Finding)]
    return context.tables, sentences


def published():
    tests = describe(context_of("coad_cptac"))[0]["cell_tests"].set_index(["score", "subtype"])
    for score in ("Cytotoxic lymphocytes (MCP-counter)", "Cytotoxic cells (Danaher)", "Fibroblasts (MCP-counter)"):
        print(score, tests.loc[score, ["mean", "median", "auc", "fdr_subtype"]].to_string(), sep="\n")
    print(
        describe(context_of("gbm"))[0]["resemblance_subtypes"][["subtype", "signature", "auc", "agreement"]].to_string()
    )
    for name in OWN_CANCER + OTHER_CANCER:
        print(name, *(text for texts in describe(context_of(name))[1].values() for text in texts), sep="\n    ")


def with_templates(name, path):
    """Calls by a file of templates, against a cohort's published labels."""
    tables, _ = describe(context_of(name, templates=read_templates(path)), [KNOWN])
    print(pd.crosstab(tables["template_calls"]["subtype"], tables["template_calls"]["call"]))


def shuffled():
    """The share of shuffles with any claim in each table."""
    for name in ("coad_cptac", "gbm", "brca"):
        context, rng, rows = context_of(name), np.random.default_rng(0), []
        for _ in range(N_SHUFFLES):
            tables, sentences = describe(relabelled(context, rng.permutation(context.labels)))
            claims = {"cell_tests": "significant", "cell_admixture": "flagged", "resemblances": "resembles"}
            rows.append({table: tables[table][column].any() for table, column in claims.items()})
            rows[-1]["finding"] = any(sentences.values())
        print(name, pd.DataFrame(rows).mean().to_dict())


def stroma():
    """Real tumours in two random groups: one diluted with a stroma, and then given a programme of its own too."""
    context, rng = context_of("coad_cptac"), np.random.default_rng(0)
    logs = context.cohort.views["mrna"].loc[context.labels.index]
    fibroblasts = context.expression.z(markers().query("score == 'Fibroblasts (MCP-counter)'")["gene"]).mean(axis=1)
    richest = np.exp2(logs.loc[fibroblasts.nlargest(5).index]).mean()
    for own in (0, 1, 2):
        rows = []
        for _ in range(10):
            first = rng.random(len(logs)) < 0.4
            share = np.where(first, rng.uniform(0.3, 0.8, len(logs)), rng.uniform(0, 0.2, len(logs)))[:, None]
            programme = own * np.outer(first, rng.choice([-1, 0, 1], logs.shape[1], p=[0.15, 0.7, 0.15]))
            mixed = np.log2((1 - share) * np.exp2(logs + programme) + share * richest.to_numpy())
            trial = replace(relabelled(context, np.where(first, "a", "b")), cohort=Cohort({"mrna": mixed}))
            rows.append(describe(trial, [MICROENVIRONMENT])[0]["cell_admixture"].iloc[0][["explained", "flagged"]])
        print(f"own programme of {own} log2:", pd.DataFrame(rows).astype(float).mean().round(2).to_dict())


def invented_screen(lines, context, rng):
    """Planted drugs follow a subtype's 30 best markers, which explain half their variance. A fifth are gaps."""
    z = context.expression.z(lines.columns)
    by_subtype = z.groupby(context.labels, observed=True).mean()
    responses = {f"noise {i}": rng.standard_t(3 if i % 2 else 30, len(lines)) for i in range(N_NOISE)}
    for i in range(N_PLANTED):
        subtype = by_subtype.index[i % len(by_subtype)]
        genes = lines[by_subtype.loc[subtype].nlargest(30).index]
        signal = ((genes - genes.mean()) / genes.std()).mean(axis=1)
        responses[f"{subtype} planted {i}"] = rng.normal(size=len(lines)) - signal / signal.std()
    table = pd.DataFrame(responses, lines.index).mask(rng.random((len(lines), len(responses))) < 0.2)
    return DrugScreen(
        lines, table, pd.DataFrame({"target": "", "measure": "AUC", "sensitive": -1}, table.columns.rename("drug"))
    )


def drugs():
    """Another cohort's tumours stand in for the cell lines, so that their genes are correlated as real ones are."""
    for patients, source, n_lines in (("coad_cptac", "ucec_cptac", 95), ("stad", "brca", 300), ("stad", "brca", 900)):
        context, rng = context_of(patients), np.random.default_rng(0)
        lines = load(source).views["mrna"].iloc[:n_lines]
        lines = lines.loc[:, lines.columns.isin(context.expression.genes) & (lines.std() > 0)]
        context = replace(context, drug_screen=invented_screen(lines, context, rng))
        start = time.process_time()
        tables, _ = describe(context, [DRUGS])
        seconds, models, tests = time.process_time() - start, tables["drug_models"], tables["drug_response"]
        is_noise = models["drug"].str.startswith("noise")
        own = tests[tests["drug"].str.split().str[0] == tests["subtype"]]
        null = [describe(relabelled(context, rng.permutation(context.labels)), [DRUGS])[1]["drugs"] for _ in range(20)]
        print(
            f"{n_lines} lines: {models['predictable'][~is_noise].sum()} of {N_PLANTED} planted drugs predictable, "
            f"{(own['call'] == 'sensitive').sum()} called in their subtype; {models['predictable'][is_noise].sum()} of "
            f"{N_NOISE} noise drugs shown, {(models['p'][is_noise] < 0.05).mean():.1%} with p < 0.05; "
            f"{sum(map(bool, null))} of 20 shuffles with a finding; {seconds:.1f} s"
        )


def speed():
    """CPU seconds of the default topics at 536 patients, once the statistics that all topics share are known."""
    table, rng = load("ucec_cptac").views["mrna"].iloc[:, :26_577], np.random.default_rng(0)
    table = table.sample(536, replace=True, random_state=0).set_axis([f"P{i}" for i in range(536)])
    labels = pd.DataFrame({"subtype": rng.choice(list("abcd"), len(table))}, table.index)
    context = Context(Cohort({"mrna": table}), Subtyping(labels), None, load_settings())
    print(len(context.expression.genes), "genes")
    for topic in (MICROENVIRONMENT, KNOWN):
        start = time.process_time()
        context.tables.update(topic.analyse(context).tables)
        print(f"{topic.name}: {time.process_time() - start:.3f} s")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (published, shuffled, stroma, drugs, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=", ".join(checks))
    parser.add_argument("--templates", nargs=2, metavar=("COHORT", "FILE"))
    options = parser.parse_args()
    for name in options.checks:
        checks[name]()
    if options.templates:
        with_templates(*options.templates)

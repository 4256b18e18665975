"""Invented cohorts and drug screens on real gene symbols."""

from functools import cache

import numpy as np
import pandas as pd

from omitype import Cohort
from omitype.analysis.context import Context
from omitype.core import knowledge
from omitype.report.blocks import Finding, Results, unfolded
from omitype.settings.loading import load_settings
from omitype.subtyping.subtypes import Subtyping


@cache
def some_genes(n):
    """Well-known symbols that are no cell type's markers."""
    from omitype.analysis.microenvironment.scores import markers
    from omitype.core.genes import symbols

    known = symbols(pd.Index(knowledge.table("drivers_intogen")["gene"].unique())).dropna().unique()
    return list(known.difference(markers()["gene"])[:n])


def patients(genes, n=90, seed=0):
    """Noise on a log scale, and three subtypes of equal size."""
    samples = [f"P{i:03}" for i in range(n)]
    values = np.random.default_rng(seed).normal(8, 1, (n, len(genes)))
    return pd.DataFrame(values, samples, list(genes)), pd.Series(np.repeat(["A", "B", "C"], n // 3), samples)


def context_of(table, labels, clinical=None, **more):
    subtyping = labels if isinstance(labels, Subtyping) else Subtyping(labels.to_frame("subtype"))
    return Context(Cohort({"mrna": table}, clinical), subtyping, None, load_settings(jobs=1), **more)


def shown(topic, context):
    """A topic's tables, its section's blocks, and its sentences for the top of the page."""
    findings = topic.analyse(context)
    tables = findings.tables | {"subtypes": context.labels.reset_index()}
    results = Results(tables, {"skipped": findings.skipped})
    blocks = list(unfolded(topic.sections[0].build(results)))
    assert bool(list(topic.methods(results))) == bool(findings.tables)
    return findings.tables, blocks, [block for block in blocks if isinstance(block, Finding)]


def screen_tables(genes, n_lines=120, seed=1):
    """Lines x genes, and lines x drugs. Lines that are high in the first 15 genes are sensitive to Plantinib."""
    rng = np.random.default_rng(seed)
    lines = [f"ACH-{i:06}" for i in range(n_lines)]
    programmes, values = rng.normal(size=(n_lines, 2)), rng.normal(6, 1, (n_lines, len(genes)))
    values[:, :30] += np.repeat(programmes, 15, axis=1)
    names = ["Plantinib", "Otherinib", "Noise1", "Noise2", "Noise3"]
    responses = rng.normal(size=(n_lines, len(names)))
    responses[:, :2] -= 1.5 * programmes
    responses[rng.random(responses.shape) < 0.1] = np.nan
    return pd.DataFrame(values, lines, list(genes)).round(3), pd.DataFrame(responses, lines, names).round(3)

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from omitype import Cohort, figures
from omitype.analysis import find_expression, find_networks, labelled_omics
from omitype.analysis.networks.topic import NETWORKS
from omitype.core import genes, knowledge
from omitype.report.blocks import Results

LABELS = pd.Series(np.repeat(["A", "B"], 15), index=[f"P{i:02}" for i in range(30)])
COMPLEX = ["MCM2", "MCM3", "MCM4", "MCM5", "MCM6", "MCM7", "CDC45", "GINS1", "GINS2"]


@cache
def edges():
    """STRING among TP53, its partners, the helicase and a twentieth of the other genes."""
    string = knowledge.table("ppi_string")
    names = {*string["a"].unique()[::20], *COMPLEX, *string[(string == "TP53").any(axis=1)].to_numpy().ravel()}
    names = pd.Index(sorted(names))
    return string[string.isin(list(names[genes.symbols(names) == names])).all(axis=1)]


def networks_of(raised, name="mrna"):
    names = np.unique(edges().to_numpy(dtype=str))
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, len(names))), LABELS.index, names)
    table.loc[LABELS == "A", raised] += 5
    return find_networks(find_expression(labelled_omics(Cohort({name: table.rename(columns=str.lower)}), LABELS)))


def partners(gene):
    return set(edges()[(edges() == gene).any(axis=1)].to_numpy().ravel()) - {gene}


def test_a_complex_has_hubs_and_a_gene_with_partners_everywhere_is_none():
    tables = networks_of([*COMPLEX, "TP53", *sorted(partners("TP53") - set(COMPLEX))[::30]]).tables
    higher = tables["network"].query("subtype == 'A' and direction == 'up'").set_index("gene")
    assert higher["n_partners"].idxmax() == "TP53"
    assert not higher.loc["TP53", "hub"]
    assert set(higher.index[higher["hub"]]) == set(COMPLEX)
    assert higher.loc[COMPLEX, "module"].nunique() == 1

    own, degrees = partners("MCM2"), sum(len(partners(gene)) for gene in higher.index)
    share = (degrees - len(own)) / (2 * len(edges()) - len(own))
    inside = own & set(higher.index)
    assert set(higher.loc["MCM2", "partners"].split(", ")) == inside
    assert higher.loc["MCM2", "p"] == pytest.approx(stats.binom.sf(len(inside) - 1, len(own), share))

    lead = higher.index[0]
    finding = next(iter(NETWORKS.sections[0].build(Results(tables, {}))))
    assert f"{lead} (higher in A) and {lead} (lower in B)" in finding.text
    figure = figures.draw("network", tables | {"subtypes": LABELS.rename("subtype").reset_index()})
    assert set(COMPLEX) <= {text.get_text() for text in figure.axes[0].texts}


def test_without_markers_the_section_says_so_and_counts_the_genes():
    tables = networks_of([]).tables
    [text] = NETWORKS.sections[0].build(Results(tables, {}))
    assert "network" not in tables
    assert f"has a marker on the network. Of the {len(np.unique(edges().to_numpy(dtype=str)))} genes" in text.text


@pytest.mark.parametrize("name", ["methylation", "cnv", "phosphoproteome"])
def test_only_expression_is_placed_on_the_network(name):
    assert "mRNA or protein" in networks_of(COMPLEX, name).skipped["networks"]

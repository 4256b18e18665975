"""Each plot on axes that the user made, in matplotlib's own style, with names that must stay text."""

import inspect

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from omitype.figures.plots import (
    alluvial,
    bars,
    distributions,
    forest,
    genome,
    grids,
    heatmaps,
    oncoprint,
    scatter,
    survival,
)
from omitype.figures.style import SEQUENTIAL
from omitype.figures.variables import ColouredVariable
from tests.figures.layout import faults

MATH = r"$\frac$"
COLOURS = {"Basal": "#112233", MATH: "#cc5500"}
SUBTYPES = pd.Series(["Basal", "Basal", MATH, MATH], list("abcd"))
VALUES = {"Basal": np.array([0.2, 0.4, 0.9]), MATH: np.array([-0.1, 0.3])}
GENES = pd.DataFrame([[1, 1, 0, 0], [0, np.nan, 1, 1]], ["TP53", MATH], SUBTYPES.index)
COUNTS = pd.DataFrame([[3, 1], [0, 4]], list(COLOURS), list(COLOURS))
MEDIANS = pd.Series([730.5, np.nan], list(COLOURS))


def by_subtype(**columns):
    return pd.DataFrame({"subtype": list(COLOURS)} | columns)


CURVES = pd.concat(
    by_subtype(days=days, survival=share, low=0.1, high=1, n_events=days > 0, n_censored=1)
    for days, share in ((0, 1), (730.5, [0.5, 0.8]))
)
COX = by_subtype(level=list(COLOURS), variable="subtype", model="alone", is_reference=[True, False], n_events=5).assign(
    hazard_ratio=[1, 2.5], low=[np.nan, 1.25], high=[np.nan, 5], p_wald=[np.nan, 0.01]
)
VOLCANO = pd.DataFrame({"feature": ["TP53", MATH], "difference": [-1, 2], "minus_log10_p": [3, 5], "labelled": True})
BUBBLES = by_subtype(row=[1, 0], fdr=[0.01, 1e-9], gene_ratio=[0.1, 0.4])
PROFILE = pd.concat(
    by_subtype(chrom=chrom, band=f"{chrom}q11", start=0, end=90_000_000, gained=0.5, lost=0.2) for chrom in (1, 2)
)
TERMS = ["Hypoxia", "Apoptosis"]
MARKERS = pd.DataFrame(
    {"feature": "TP53", "difference": [1, -1], "difference_discovery": 1, "concordant": [True, False]}
)
IN_GROUP = by_subtype(igp=0.8, igp_low=0.7, igp_high=0.9, igp_chance=0.5, igp_discovery=0.9)

# Each plot's arguments, and words that it must show.
PLOTS = {
    alluvial.draw_alluvial: (([COUNTS], [COLOURS, COLOURS]), {MATH}),
    bars.draw_bars: ((COUNTS["Basal"], ["three", "none"]), {MATH, "three"}),
    bars.draw_fractions: ((COUNTS / 4, COLOURS), {MATH}),
    bars.draw_paired_shares: ((COUNTS / 4, COLOURS), {MATH, "75", "25"}),
    bars.draw_shares: ((COUNTS, COLOURS), {MATH, "100%"}),
    distributions.draw_boxes: ((VALUES, COLOURS), {MATH}),
    distributions.draw_shares: (({"Basal": np.array([0, 1, 1])}, COLOURS), {MATH, "2/3"}),
    distributions.draw_silhouettes: ((VALUES, COLOURS), {MATH, "0.50", "0.10"}),
    forest.draw_forest: ((COX, COLOURS), {MATH, "reference", "2.50 (1.25\N{EN DASH}5.00)", "0.010"}),
    genome.draw_copy_number: ((PROFILE, COLOURS, by_subtype(arm="2q", change=["gain", "loss"])), {MATH, "1", "2"}),
    grids.draw_bubbles: ((BUBBLES, TERMS, COLOURS, SEQUENTIAL, (1.3, 9), 0.4), {MATH, "Hypoxia"}),
    grids.draw_shaded_table: ((COUNTS / 4, COUNTS.to_numpy().astype(str), COLOURS), {MATH, "3"}),
    heatmaps.draw_consensus: ((np.eye(4), SUBTYPES, COLOURS), {MATH}),
    heatmaps.draw_heatmap: ((GENES, SUBTYPES, list(COLOURS.values())), {MATH, "TP53"}),
    oncoprint.draw_oncoprint: ((GENES, SUBTYPES, by_subtype(share=0.5, fdr=[0.02, np.nan]), COLOURS), {"50%", "0.020"}),
    heatmaps.draw_presence: ((GENES.notna(), SUBTYPES), {MATH, "4", "3"}),
    heatmaps.draw_tracks: (([ColouredVariable(MATH, GENES.iloc[1], SUBTYPES, {})], SUBTYPES), {MATH}),
    scatter.draw_concordance: ((MARKERS, "red", 2), {"Discovery cohort"}),
    scatter.draw_embedding: ((by_subtype(umap_1=[0, 1], umap_2=[2, 3]), "umap", COLOURS), {"UMAP 1", "UMAP 2"}),
    scatter.draw_in_group: ((IN_GROUP, COLOURS), {MATH}),
    scatter.draw_volcano: ((VOLCANO.assign(call=["down", "up"], n_features=1),), {MATH, "TP53"}),
    survival.draw_at_risk: ((by_subtype(years=0, n_at_risk=[31, 17]), MEDIANS, COLOURS), {"31", "2.0", "NR"}),
    survival.draw_kaplan_meier: ((CURVES, COLOURS), {"Years"}),
}


def drawn(draw, *arguments):
    axes = Figure().subplots()
    draw(axes, *arguments)
    return axes


@pytest.mark.parametrize("size", [(4.5, 2.5), (12, 9)])
@pytest.mark.parametrize("draw", PLOTS, ids=lambda draw: draw.__name__)
def test_a_plot_fits_any_axes_and_touches_nothing_else(draw, size):
    (arguments, words), settings = PLOTS[draw], dict(matplotlib.rcParams)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    draw(axes, *arguments)
    assert figure.get_children() == [figure.patch, axes]
    assert dict(matplotlib.rcParams) == settings
    assert faults(figure) == []
    assert {text.get_text() for text in axes.findobj(Text)} >= words


def test_every_plot_is_tried():
    modules = (alluvial, bars, distributions, forest, genome, grids, heatmaps, oncoprint, scatter, survival)
    found = {draw for module in modules for name, draw in inspect.getmembers(module) if name.startswith("draw_")}
    assert found - set(PLOTS) == {survival.draw_medians, heatmaps.draw_subtype_band}  # These go over another plot.


def test_medians_are_marked_in_years_where_they_are_reached():
    across, down = drawn(survival.draw_medians, MEDIANS, COLOURS).collections
    assert [line.tolist() for line in across.get_segments()] == [[[0, 0.5], [2, 0.5]]]
    assert [line.tolist() for line in down.get_segments()] == [[[2, 0], [2, 0.5]]]


def test_a_curve_of_many_patients_is_thinned_without_changing_its_shape():
    days = np.arange(20_000)
    curve = pd.DataFrame({"days": days, "survival": 1 - days / 20_000, "n_events": 1, "n_censored": 1})
    steps, marks = drawn(survival.draw_kaplan_meier, curve.assign(low=0.0, high=1.0, subtype="Basal"), COLOURS).lines
    assert len(steps.get_xdata()) < 700
    assert len(marks.get_xdata()) < 250
    assert np.abs(np.diff(steps.get_ydata())).max() < 0.002


def test_patients_wear_the_callers_colours():
    (dots,) = drawn(scatter.draw_embedding, *PLOTS[scatter.draw_embedding][0]).collections
    colours = {x: to_hex(fill) for (x, _), fill in zip(dots.get_offsets(), dots.get_facecolor(), strict=True)}
    assert colours == {0: "#112233", 1: "#cc5500"}


def test_a_heatmap_holds_its_values_so_that_a_colour_bar_can_read_it():
    axes = Figure().subplots()
    image = heatmaps.draw_heatmap(axes, GENES, SUBTYPES, list(COLOURS.values()), limit=2)
    np.testing.assert_array_equal(image.get_array().filled(np.nan), GENES)
    assert axes.figure.colorbar(image).ax.get_ylim() == (-2, 2)


def test_a_bubble_is_in_its_cell_with_an_area_that_follows_its_ratio():
    dots = drawn(grids.draw_bubbles, *PLOTS[grids.draw_bubbles][0]).collections[1]
    assert dots.get_offsets().tolist() == [[0, 1], [1, 0]]
    assert dots.get_sizes()[1] / dots.get_sizes()[0] == pytest.approx(4)


def test_crowded_points_are_named_apart():
    crowd = pd.DataFrame({"feature": [f"GENE{n}" for n in range(5)], "difference": 1 + np.arange(5) / 500})
    axes = drawn(scatter.draw_volcano, crowd.assign(minus_log10_p=4, call="up", labelled=True, n_features=1))
    assert len(axes.texts) == 5
    assert faults(axes.figure) == []


def test_an_outlier_lies_at_a_volcanos_edge_and_no_name_on_a_dot():
    x = np.random.default_rng(0).normal(size=300)
    points = pd.DataFrame({"feature": [f"GENE{n}" for n in range(300)], "difference": x, "minus_log10_p": 3 * abs(x)})
    points = points.assign(call=np.select([x > 1, x < -1], ["up", "down"], "none"), labelled=(abs(x) - 1.5) ** 2 < 0.01)
    points.loc[points["call"].eq("up").idxmax(), ["difference", "minus_log10_p"]] = 500, 300
    axes = drawn(scatter.draw_volcano, points.assign(n_features=1))
    assert axes.get_xlim()[1] < 5
    assert axes.get_ylim()[1] < 15
    assert sum(len(line.get_xdata()) for line in axes.lines if line.get_marker() == "D") == 1
    axes.figure.draw_without_rendering()
    dots = axes.transData.transform(np.vstack([line.get_xydata() for line in axes.lines]))
    assert len(axes.texts) >= 6
    assert not any(text.get_window_extent().count_contains(dots) for text in axes.texts)

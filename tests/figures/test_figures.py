import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from omitype import InputError, Result, figures
from omitype.analysis.markers.figures import leading_features
from omitype.core.labels import SUBTYPE_COLOURS, subtype_colours
from omitype.figures.chart import colours_of
from omitype.figures.export import to_pdf, to_svg
from omitype.figures.page import FigurePage
from omitype.figures.plots.bars import draw_bars
from omitype.figures.style import house_style
from tests.figures.layout import faults
from tests.report import awkward


@pytest.fixture(scope="module")
def tables():
    return awkward.results("fit")[0]


@pytest.mark.parametrize("case", awkward.CASES)
def test_no_label_is_clipped_or_overprinted(case):
    tables = awkward.results(case)[0]
    found = {name: faults(figures.draw(name, tables)) for name in figures.available(tables)}
    assert found
    assert {name: problems for name, problems in found.items() if problems} == {}


def test_the_layout_check_sees_faults():
    page = FigurePage(2)
    for x, text in ((0.5, "one"), (0.55, "two"), (1.95, "three")):
        page.text(x, 0.5, text)
    assert faults(page.finish(1)) == ["'three' is clipped", "'one' meets 'two'"]


def test_a_name_is_cut_only_where_it_would_leave_the_page():
    with house_style():
        page = FigurePage(2)
        draw_bars(page.axes(0.6, 0.1, 1, 0.5), pd.Series([1, 2], ["Basal", "Luminal " * 9]), ["1", "2"])
        figure = page.finish(0.7)
    assert faults(figure) == []
    short, long = (label.get_text() for label in figure.axes[0].get_yticklabels())
    assert short == "Basal"
    assert long.startswith("Luminal") and long.endswith("…")


def test_a_whole_run_has_every_kind_of_figure(tables):
    assert set(figures.available(tables)) >= {
        *("omics_presence", "embedding", "k_evidence", "tree", "consensus_matrix", "silhouettes", "confidence"),
        *("omics_contribution", "attention", "training", "survival_os", "cox_os", "clinical", "agreement_alluvial"),
        *("agreement_table", "heatmap", "volcano_x", "oncoprint", "marker_survival", "enrichment_x_1_1"),
        "pathway_scores",
    }
    assert figures.available({}) == []


def test_an_unknown_figure_is_refused_with_the_choices(tables):
    with pytest.raises(InputError, match=r"no figure 'km'.*survival_os"):
        figures.draw("km", tables)


def test_curves_are_the_table_in_the_subtypes_colours(tables):
    steps = [line for line in figures.draw("survival_os", tables).axes[0].lines if line.get_linestyle() == "-"]
    assert [to_hex(line.get_color()) for line in steps] == list(SUBTYPE_COLOURS[:3])
    for line, (_, curve) in zip(steps, tables["survival_curves"].groupby("subtype"), strict=True):
        points = dict(zip(curve["days"] / 365.25, curve["survival"], strict=True))
        assert all(points[x] == y for x, y in line.get_xydata())
        assert line.get_xydata()[-1].tolist() == list(list(points.items())[-1])


def test_the_forest_plot_marks_the_hazard_ratios(tables):
    marks = [line for line in figures.draw("cox_os", tables).axes[0].lines if line.get_marker() == "s"]
    np.testing.assert_allclose(np.exp([line.get_xdata()[0] for line in marks]), tables["cox"]["hazard_ratio"].dropna())


def test_the_heatmap_names_every_row_and_keeps_every_subtype():
    index = pd.MultiIndex.from_product([list("abcde"), ["S1", "S2", "S3"], ["up", "down"], range(7)])
    kept = leading_features(index.to_frame(index=False, name=["omics", "subtype", "direction", "n"]))
    assert len(kept) == 90
    assert set(kept.groupby(["omics", "subtype", "direction"])["n"].max()) == {2}


def test_a_subtype_keeps_its_colour():
    assert subtype_colours(["S1", "S3"])["S3"] == subtype_colours(["S1", "S2", "S3"])["S3"]
    assert len(set(subtype_colours([f"group {number}" for number in range(50)]).values())) == 50
    assert list(colours_of({"subtypes": pd.DataFrame({"subtype": ["S10", "S2", None]})})) == ["S2", "S10"]


def test_the_users_settings_neither_change_a_figure_nor_are_changed(tables):
    plain = to_svg(figures.draw("confidence", tables))
    with matplotlib.rc_context({"font.size": 20, "axes.grid": True, "text.usetex": True, "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams)
        assert figures.draw("confidence", tables)._repr_svg_() == plain
        assert dict(matplotlib.rcParams) == before


def test_characters_that_the_fonts_lack_stay_in_the_svg():
    labels = pd.DataFrame({"sample": ["a", "b"], "subtype": ["亚型", "Тип β"], "confidence": 1.0})
    figure = figures.draw("confidence", {"subtypes": labels})
    assert ">亚型<" in to_svg(figure)
    assert to_pdf(figure).startswith(b"%PDF")


def test_figures_need_neither_pyplot_nor_statistics():
    code = "import sys, omitype.figures; print({'matplotlib.pyplot', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_a_saved_result_gives_the_same_figures(tmp_path):
    result = awkward.fitted()[0]
    result.save(tmp_path / "out")
    loaded = Result.load(tmp_path / "out")
    assert loaded.figures == result.figures
    for name in ("cox_os", "clinical", "heatmap", "oncoprint"):
        labels = [[text.get_text() for text in each.figure(name).findobj(Text)] for each in (loaded, result)]
        assert labels[0] == labels[1]


def test_a_long_name_leaves_room_for_the_last_volcanos_counts(tables):
    names = {"S3": "Immune-hot and mesenchymal-like tumours of high risk"}
    renamed = {name: table.replace({"subtype": names}) for name, table in tables.items()}
    assert faults(figures.draw("volcano_x", renamed)) == []

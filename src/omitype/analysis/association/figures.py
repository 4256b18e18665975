"""Each clinical variable by subtype."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage, room_below
from omitype.figures.plots.bars import draw_shares
from omitype.figures.plots.distributions import draw_boxes
from omitype.figures.style import COLUMN, PAGE
from omitype.figures.text import p_equals
from omitype.figures.variables import ColouredVariable, clinical_variables, leading_variables

MOST_VARIABLES = 48
_PER_FIGURE = 16
Panel = tuple[ColouredVariable, str]


def charts(tables: Tables) -> Iterator[Chart]:
    names = leading_variables(tables)
    panels = _panels(tables, "clinical_tests", names[:MOST_VARIABLES])
    cut = f" The {MOST_VARIABLES} leading variables of {len(names)} are drawn." if names[MOST_VARIABLES:] else ""
    for page, start in enumerate(range(0, len(panels), _PER_FIGURE), start=1):
        yield Chart(
            "clinical" if page == 1 else f"clinical_{page}",
            "Clinical variables by subtype" + (", continued" if page > 1 else ""),
            "Bars divide each subtype's patients with a known value. For numbers, each dot is a patient, and boxes "
            f"show the median and quartiles.{cut}",
            partial(_grid, panels[start : start + _PER_FIGURE], colours_of(tables)),
            ["clinical_summary", "clinical_tests"],
        )


def confounder_charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "confounders"):
        checks = tables["confounders"]
        shown = set(leading_variables(tables)[:MOST_VARIABLES])
        names = [name for name in checks["variable"].unique() if name not in shown][:_PER_FIGURE]
        if panels := _panels(tables, "confounders", names):
            yield Chart(
                "confounders",
                "Technical factors by subtype",
                "The factors that the figures above leave out. Sound subtypes look much alike in each.",
                partial(_grid, panels, colours_of(tables)),
            )


def _panels(tables: Tables, tests_name: str, names: Sequence[str]) -> list[Panel]:
    if not names:
        return []
    variables = clinical_variables(tables)
    notes = {
        test["variable"]: "Not tested" if pd.isna(test["fdr"]) else p_equals(test["fdr"], test["p_is_bound"], "FDR")
        for test in tables[tests_name].to_dict("records")
    }
    return [(variables[name], notes[name]) for name in names if name in variables]


def _grid(panels: Sequence[Panel], colours: Colours) -> Figure:
    across = 4 if len(colours) <= 7 else 3 if len(colours) <= 12 else 2 if len(colours) <= 24 else 1
    page = FigurePage(COLUMN if 2 * len(panels) <= across else PAGE)
    across = len(panels) if page.width == COLUMN else across
    step, top = page.width / across, 0.0
    for start in range(0, len(panels), across):
        bottoms = []
        for column, (variable, note) in enumerate(panels[start : start + across]):
            page.title(column * step + 0.08, top + 0.1, variable.title, step - 0.2, subtitle=note)
            axes = page.axes(column * step + 0.38, top + 0.37, step - 0.52, 0.95)
            groups = variable.values.groupby(variable.subtypes, observed=True)
            if variable.colours:
                counts = groups.value_counts().unstack(fill_value=0)
                counts = counts.reindex(list(colours), columns=list(variable.colours), fill_value=0)
                draw_shares(axes, counts, variable.colours)
            else:
                draw_boxes(axes, {str(name): values.to_numpy() for name, values in groups}, colours)
            y = top + 1.41 + room_below(axes)
            bottoms.append(y + page.key(column * step + 0.18, y, variable.colours, step - 0.26))
        top = max(bottoms)
    return page.finish(top)

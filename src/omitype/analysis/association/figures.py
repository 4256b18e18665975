"""Each clinical variable by subtype."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.distributions import draw_boxes, draw_shares
from omitype.figures.sheet import Sheet
from omitype.figures.style import COLUMN, MUTED, PAGE, SMALL
from omitype.figures.text import p_equals
from omitype.figures.variables import Variable, clinical_variables, leading_variables

MOST_VARIABLES = 48
_PER_FIGURE = 16
Panel = tuple[Variable, str]


def charts(tables: Tables) -> Iterator[Chart]:
    names = leading_variables(tables)
    panels = _panels(tables, "clinical_tests", names[:MOST_VARIABLES])
    for page, start in enumerate(range(0, len(panels), _PER_FIGURE), start=1):
        cut = f" The {MOST_VARIABLES} leading variables of {len(names)} are drawn." * (len(names) > MOST_VARIABLES)
        yield Chart(
            "clinical" if page == 1 else f"clinical_{page}",
            "Clinical variables by subtype" + ", continued" * (page > 1),
            "Bars divide each subtype's patients with a known value. For numbers, each dot is a patient, and boxes "
            f"show the median and quartiles.{cut}",
            partial(_grid, panels[start : start + _PER_FIGURE], colours_of(tables)),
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
    sheet = Sheet(COLUMN if 2 * len(panels) <= across else PAGE)
    across = len(panels) if sheet.width == COLUMN else across
    step, height, top = sheet.width / across, 0.95, 0.0
    width = step - 0.52
    for start in range(0, len(panels), across):
        below = 0.0
        for column, (variable, note) in enumerate(panels[start : start + across]):
            left = column * step + 0.38
            sheet.title(left - 0.3, top + 0.1, variable.title, step - 0.2)
            sheet.text(left - 0.3, top + 0.225, note, size=SMALL, color=MUTED)
            axes = sheet.plot(left, top + 0.37, width, height, None, "")
            used = sheet.column_labels(left, top + 0.37 + height, width / len(colours), list(colours))
            if variable.colours:
                counts = variable.values.groupby(variable.subtypes, observed=True).value_counts().unstack(fill_value=0)
                draw_shares(
                    axes, counts.reindex(list(colours), columns=list(variable.colours), fill_value=0), variable.colours
                )
                axes.set_yticklabels(["0", "50", "100%"])
                used += sheet.key(left - 0.2, top + height + used + 0.46, variable.colours, width + 0.26)
            else:
                groups = variable.values.groupby(variable.subtypes, observed=True)
                draw_boxes(axes, {str(name): values.to_numpy() for name, values in groups}, colours)
            below = max(below, used)
        top += 0.37 + height + below + 0.1
    return sheet.finish(top)

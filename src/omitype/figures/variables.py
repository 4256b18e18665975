"""The clinical variables, ready to be coloured: for panels, heatmap tracks and the interactive embedding."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgba_array

from omitype.figures.chart import Tables, has
from omitype.figures.style import CATEGORY_COLOURS, PALE, SEQUENTIAL, category_colours
from omitype.figures.text import number

_TITLES = {name: name.capitalize() for name in ("age", "sex", "stage", "grade")} | {x: f"{x} stage" for x in "TNM"}
_ORDERED = ("stage", "T", "N", "M")
_RARE = "(rarer levels)"


@dataclass(frozen=True)
class ColouredVariable:
    """`values` and `subtypes` are indexed by sample. `colours` maps each level; it is empty for numbers."""

    title: str
    values: pd.Series
    subtypes: pd.Series
    colours: dict[str, str]

    def shades(self, values: np.ndarray) -> np.ndarray:
        """The RGBA of each of these known values."""
        if self.colours:
            levels = pd.Index(list(self.colours)).get_indexer(pd.Index(values))
            return to_rgba_array(list(self.colours.values()))[levels]
        low, high = self.values.min(), self.values.max()
        return SEQUENTIAL(0.12 + 0.88 * (values - low) / (high - low or 1))

    @property
    def key(self) -> dict[str, str]:
        """The levels' colours; for numbers, those of the least, the middle and the greatest."""
        if self.colours:
            return self.colours
        ends = np.linspace(self.values.min(), self.values.max(), 3)
        return {number(end, 2): to_hex(shade) for end, shade in zip(ends, self.shades(ends), strict=True)}


def variable_title(name: str) -> str:
    """Our standard variables are capitalised. Users' columns keep their spelling, but must not pass for our labels."""
    return f"Known {name}" if name.lower() == "subtype" else _TITLES.get(name, name)


def clinical_variables(tables: Tables) -> dict[str, ColouredVariable]:
    """Each variable of `clinical_values`. Levels past the number of colours are shown as one."""
    if not has(tables, "clinical_values"):
        return {}
    summary = tables.get("clinical_summary", pd.DataFrame(columns=["variable", "level"]))
    orders = summary.dropna(subset="level").groupby("variable", observed=True)["level"].unique()
    variables = {}
    for key, group in tables["clinical_values"].groupby("variable", sort=False, observed=True):
        name, rows = str(key), group.set_index("sample")
        if rows["value"].notna().any():
            variables[name] = ColouredVariable(variable_title(name), rows["value"].astype(float), rows["subtype"], {})
            continue
        values = rows["level"].astype(str)
        counts = values.value_counts()
        kept = set(counts.index[: len(CATEGORY_COLOURS) - (len(counts) > len(CATEGORY_COLOURS))])
        levels = [level for level in dict.fromkeys([*orders.get(name, ()), *sorted(kept)]) if level in kept]
        colours = category_colours(levels, ordered=name in _ORDERED)
        if len(kept) < len(counts):
            values, colours = values.where(values.isin(kept), _RARE), colours | {_RARE: PALE}
        variables[name] = ColouredVariable(variable_title(name), values, rows["subtype"], colours)
    return variables


def leading_variables(tables: Tables) -> list[str]:
    """The tested variables: the standard ones, then the rest from the most tied to the subtypes."""
    if not has(tables, "clinical_tests"):
        return []
    tests = tables["clinical_tests"]
    standard = tests["standard"].astype(bool)
    rest = tests[~standard].sort_values(["p", "effect"], ascending=[True, False], kind="stable")
    return [*tests.loc[standard, "variable"], *rest["variable"]]

"""The data of the interactive embedding, which templates/scripts/explorer.js draws."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from omitype.analysis.structure.figures.embedding import layouts
from omitype.core.labels import subtype_order
from omitype.figures.chart import Tables, colours_of, has
from omitype.figures.style import ORDERED, category_colours
from omitype.figures.variables import ColouredVariable, clinical_variables
from omitype.report.blocks import Explorer

# Patients times variables: about 3 MB of the page.
_MOST_VALUES = 800_000


def explorer(tables: Tables) -> Explorer:
    # In random order, so that no subtype lies on top of all others.
    patients = tables["embedding"].sample(frac=1, random_state=0).set_index("sample")
    subtypes = patients["subtype"].astype(str)
    variables = [ColouredVariable("Subtype", subtypes, subtypes, colours_of(tables))]
    if "confidence" in tables["subtypes"]:
        variables.append(
            ColouredVariable("Confidence", tables["subtypes"].set_index("sample")["confidence"], subtypes, {})
        )
    variables += _levels(tables, subtypes)
    variables += clinical_variables(tables).values()
    return Explorer(
        {
            "samples": [str(sample) for sample in patients.index],
            "layouts": [
                {"name": title, "x": _unit(patients[f"{prefix}_1"]), "y": _unit(patients[f"{prefix}_2"])}
                for prefix, title in sorted(layouts(patients).items(), key=lambda layout: layout[0] == "pca")
            ],
            "variables": [
                _encoded(variable, patients.index)
                for variable in variables[: max(_MOST_VALUES // len(patients), 10)]
                if variable.values.notna().any()
            ],
            "ramp": [to_hex(ORDERED(along)) for along in np.linspace(0, 1, 24)],
        }
    )


def _levels(tables: Tables, subtypes: pd.Series) -> Iterator[ColouredVariable]:
    """The groups at each level of the tree. One that is a subtype has its colour."""
    for column, groups in tables["levels"].set_index("sample").items() if has(tables, "levels") else ():
        names, own = subtype_order(groups), colours_of(tables)
        colours = category_colours(name for name in names if name not in own) | own
        title = f"Level of {len(names)} groups ({column})"
        yield ColouredVariable(title, groups, subtypes, {name: colours[name] for name in names})


def _unit(values: pd.Series) -> list[float | None]:
    span = values.max() - values.min()
    return _numbers((values - values.min()) / span if span > 0 else values * 0 + 0.5, 3)


def _numbers(values: Any, digits: int = 4) -> list[float | None]:
    return [float(f"{value:.{digits}g}") if np.isfinite(value) else None for value in np.asarray(values, float)]


def _encoded(variable: ColouredVariable, samples: pd.Index) -> dict[str, Any]:
    values = variable.values.reindex(samples)
    if not variable.colours:
        # A few extreme patients should not leave all the others one colour.
        ends = variable.values.quantile([0.02, 0.98])
        ends = ends if ends.nunique() > 1 else variable.values.quantile([0, 1])
        return {"name": variable.title, "values": _numbers(values), "range": _numbers(ends, 3)}
    codes = {level: code for code, level in enumerate(variable.colours)}
    return {
        "name": variable.title,
        "values": [codes.get(value) for value in values],
        "levels": list(variable.colours),
        "colours": list(variable.colours.values()),
    }

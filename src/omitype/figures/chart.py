"""A figure that could be drawn: its name, its words, and the call that draws it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from omitype.core.labels import UNCLASSIFIED, subtype_colours, subtype_order
from omitype.figures.style import house_style

Tables = Mapping[str, pd.DataFrame]
Colours = Mapping[str, str]


@dataclass(frozen=True)
class Chart:
    """`name` is also the stem of its files. `make` is picklable, and holds only the rows that it draws.

    The page links to the table of the same name, those among the arguments of `make`, and any other `sources`.
    """

    name: str
    title: str
    caption: str
    make: Callable[[], Figure]
    sources: Sequence[str] = ()

    def draw(self) -> Figure:
        with house_style():
            return self.make()


def has(tables: Tables, *names: str) -> bool:
    """Whether all these tables are present and have rows."""
    return all(name in tables and len(tables[name]) > 0 for name in names)


def where(tables: Tables, name: str, **wanted: object) -> pd.DataFrame:
    """The rows of a table whose columns have these values; none if the table is absent."""
    table = tables.get(name, pd.DataFrame())
    for column, value in wanted.items() if len(table) else ():
        table = table[table[column] == value]
    return table


def records(table: pd.DataFrame) -> list[Any]:
    """A table's rows as named tuples."""
    return list(table.itertuples(index=False))


def colours_of(tables: Tables) -> dict[str, str]:
    """Each subtype's colour, in display order. Those of the table `palette` replace the usual ones."""
    chosen = {row.subtype: row.colour for row in records(where(tables, "palette"))}
    return {name: chosen.get(name, colour) for name, colour in _usual_colours(tables).items()}


def _usual_colours(tables: Tables) -> dict[str, str]:
    if has(tables, "subtype_colours"):  # After a revision, the names are no guide to them.
        return {row.subtype: row.colour for row in records(tables["subtype_colours"])}
    if has(tables, "validation_sizes"):  # The model's subtypes, whether or not this cohort has them all.
        return subtype_colours([name for name in tables["validation_sizes"]["subtype"] if name != UNCLASSIFIED])
    analysed = list(tables["subtype_sizes"]["subtype"]) if has(tables, "subtype_sizes") else []
    return subtype_colours(list(dict.fromkeys([*analysed, *subtype_order(tables["subtypes"]["subtype"])])))


def file_stems(labels: Iterable[object], limit: int = 40) -> dict[str, str]:
    """For each label, a distinct name that is safe in a path on any system, whatever its letter case."""
    stems: dict[str, str] = {}
    for label in dict.fromkeys(map(str, labels)):
        stem = base = re.sub(r"[^a-z0-9]+", "_", label.lower())[:limit].strip("_") or "unnamed"
        copy = 1
        while stem in stems.values():
            copy += 1
            stem = f"{base}_{copy}"
        stems[label] = stem
    return stems

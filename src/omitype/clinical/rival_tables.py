"""Overall survival that several tables give, each in its own way."""

from collections.abc import Mapping, Sequence

import pandas as pd

from omitype.clinical.endpoints import build_endpoint
from omitype.clinical.interpretation import survival_in
from omitype.clinical.options import Choices
from omitype.clinical.survival_columns import DAYS_PER
from omitype.clinical.variables import Endpoint
from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples

_OVERALL = ("os", "survival")


def with_one_survival(
    tables: Sequence[tuple[str, pd.DataFrame]], name_of: Mapping[str, str], notices: list[Notice]
) -> list[pd.DataFrame]:
    """The tables, of which the first that gives survival counts.

    Another's columns would compete by their names, so where they disagree with it, or would stand in for it with
    fewer patients, they get their table's name.
    """
    settled, first = [], None
    for origin, cells in tables:
        theirs = _survival(cells) if len(tables) > 1 else None
        # A plain `time` and `status` may be another endpoint, which rightly differs.
        if theirs and theirs.name != "os" and (first or "surv" not in origin.lower()):
            theirs = None
        if theirs and first:
            chosen, ours = first
            differ = _disagreements(ours.data, theirs.data)
            renamed = {name: f"{name} ({origin})" for name in theirs.source_columns}
            if patients := sorted(name_of.get(key, key) for key in differ.index[differ]):
                message = (
                    f"{chosen} and {origin} disagree on the survival of {differ.sum()} of {len(differ)} patients "
                    f"({examples(patients)}). Unless --time and --event name others, the columns "
                    f"of {chosen} count. Those of {origin} are kept as {examples(renamed.values(), 4)}."
                )
                notices.append(Notice(message, "caution" if differ.mean() > 0.1 else "info"))
            is_apart = set(ours.source_columns).isdisjoint(theirs.source_columns)
            if differ.any() or (is_apart and len(theirs.data) < len(ours.data)):
                cells = cells.rename(columns=renamed)
        elif theirs:
            first = origin, theirs
        settled.append(cells)
    return settled


def _survival(cells: pd.DataFrame) -> Endpoint | None:
    """None also where it is in doubt, which `interpret` reports if it comes to these columns."""
    try:
        found = (build_endpoint(cells, each, Choices())[0] for each in survival_in(cells) if each.name in _OVERALL)
        return next(found, None)
    except InputError:
        return None


def _disagreements(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    ours, theirs = ours.align(theirs, join="inner", axis="index")
    # Either may be rounded to months, or count 30 days to one.
    slack = DAYS_PER["months"] + 0.02 * ours["days"]
    return (ours["event"] != theirs["event"]) | ((ours["days"] - theirs["days"]).abs() > slack)

"""Dates, which are no lengths of time until a start is taken from them."""

from typing import Literal, NamedTuple

import pandas as pd

from omitype.clinical.cells import numbers, spellings
from omitype.clinical.survival_columns import DAYS_PER

_FORMATS = ("%Y%m%d", "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y")
# Spreadsheets count days from 1900, SAS and Stata from 1960, and R from 1970.
_SERIALS = (15 * DAYS_PER["years"], 200 * DAYS_PER["years"])


class Dates(NamedTuple):
    """Days since some origin. Columns of one `kind` share the origin."""

    days: pd.Series
    kind: Literal["dates", "calendar years", "date serials"]


def read_dates(column: pd.Series) -> Dates | None:
    """The column as dates, unless it holds something else or its day and month could be either way round."""
    values = numbers(column)
    if not column.count():
        return None
    if values.count() == column.count():
        if values.dropna().between(1900, 2100).all():
            return Dates(values * DAYS_PER["years"], "calendar years")
        if _SERIALS[0] < values.quantile(0.1) < _SERIALS[1]:
            return Dates(values, "date serials")
        if values.min() < 19000101:
            return None
        text = values.map("{:.0f}".format, na_action="ignore")
    else:
        text = column.map({cell: str(each).removesuffix(" 00:00:00") for cell, each in spellings(column).items()})
    readings = [pd.to_datetime(text, format=form, errors="coerce") for form in _FORMATS]
    whole = [dates for dates in readings if dates.count() == column.count()]
    if not whole or not all(dates.equals(whole[0]) for dates in whole):
        return None
    return Dates((whole[0] - pd.Timestamp(0)).dt.days.astype(float), "dates")


def likely_start(table: pd.DataFrame, end: Dates) -> str | None:
    """The column of like dates that comes before `end`, and by the least: diagnosis, not birth."""
    gaps = {}
    for name, column in table.items():
        start = read_dates(column)
        if start and start.kind == end.kind:
            gap = (end.days - start.days).dropna()
            if len(gap) >= 0.9 * end.days.count() and gap.quantile(0.1) >= 0 < gap.mean() < 30 * DAYS_PER["years"]:
                gaps[str(name)] = gap.mean()
    return min(sorted(gaps), key=gaps.__getitem__, default=None)

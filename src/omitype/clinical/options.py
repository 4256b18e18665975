"""What --time and --event say."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

import pandas as pd

from omitype.clinical.cells import is_set_aside
from omitype.clinical.dates import ORDERS
from omitype.clinical.survival_columns import DAYS_PER
from omitype.core.errors import InputError
from omitype.core.notices import examples

BLANKS = {"censored": 0.0, "event": 1.0, "unknown": float("nan")}


@dataclass(frozen=True)
class Choices:
    """`--time TIMES[-START][:UNIT]` and `--event EVENT[=VALUES][:blank=BLANK]`. Empty where the user said nothing."""

    times: tuple[str, ...] = ()
    start: str | None = None
    unit: str | None = None
    event: str | None = None
    values: tuple[str, ...] = ()
    blank: str | None = None


def parse(table: pd.DataFrame, time: str | None, event: str | None) -> Choices:
    """Split the options at the marks that leave names of columns, which may hold such marks themselves."""
    # A column that yielded to another table's still answers to its own name.
    aside = {name.rpartition(" (")[0]: name for name in sorted(table.columns) if is_set_aside(name)}
    full = {short: name for short, name in aside.items() if short not in table}
    chosen = _parse(table.assign(**dict.fromkeys(full)), time, event)
    start, event = (name and full.get(name, name) for name in (chosen.start, chosen.event))
    return replace(chosen, times=tuple(full.get(name, name) for name in chosen.times), start=start, event=event)


def _parse(table: pd.DataFrame, time: str | None, event: str | None) -> Choices:
    times, start, unit = _time(table, time) if time else ((), None, None)
    if unit and unit not in DAYS_PER | ORDERS:
        raise InputError(f"--time: '{unit}' is not a unit. Use {', '.join(DAYS_PER)}; or for dates, dmy or mdy.")
    if not event:
        return Choices(times, start, unit)
    coding, _, blank = event.partition(":blank=")
    if blank and blank not in BLANKS:
        raise InputError(f"--event: a blank cannot be '{blank}'. Use {', '.join(BLANKS)}.")
    for column, values in _splits(coding, "="):
        if column in table:
            named = tuple(value.strip() for value in values.split(",")) if values else ()
            return Choices(times, start, unit, column, named, blank or None)
    raise no_such_column(table, "--event", coding)


def possible_columns(time: str | None, event: str | None) -> set[str]:
    """Every name of a column that the options can hold, for use before there is a table to settle it."""
    names = {column for column, _ in _splits((event or "").partition(":blank=")[0], "=")}
    for span, _ in _splits(time or "", ":"):
        for ends, start in _splits(span, "-"):
            tails = [ends, *(rest for _, rest in _splits(ends, ","))]
            names |= {start, *(first for tail in tails for first, _ in _splits(tail, ","))}
    return names - {""}


def _time(table: pd.DataFrame, option: str) -> tuple[tuple[str, ...], str | None, str | None]:
    for span, unit in _splits(option, ":"):
        for ends, start in _splits(span, "-"):
            if (not start or start in table) and (times := _columns(table, ends)):
                return times, start or None, unit or None
    raise no_such_column(table, "--time", option)


def _columns(table: pd.DataFrame, text: str) -> tuple[str, ...]:
    for first, rest in _splits(text, ","):
        if first in table and (not rest or (others := _columns(table, rest))):
            return tuple(dict.fromkeys((first, *others))) if rest else (first,)
    return ()


def _splits(text: str, mark: str) -> list[tuple[str, str]]:
    """The text whole, then cut at each `mark`."""
    cuts = [(text[: found.start()].strip(), text[found.end() :].strip()) for found in re.finditer(mark, text)]
    return [(text, ""), *cuts]


def no_such_column(table: pd.DataFrame, flag: str, option: str) -> InputError:
    near = get_close_matches(option, list(table.columns), cutoff=0.4) or table.columns
    return InputError(f"{flag}: the clinical table has no column '{option}'. It has {examples(near, 6)}.")

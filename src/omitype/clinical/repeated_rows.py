"""One row for a patient who has several: a row per diagnosis, treatment or visit."""

import re
from typing import Any

import numpy as np
import pandas as pd

from omitype.clinical.cells import numbers, plain_name, spellings
from omitype.clinical.dates import dates_if_certain
from omitype.clinical.events import events_if_certain
from omitype.clinical.interpretation import survival_in
from omitype.clinical.survival_columns import DEATH_ENDPOINTS, SurvivalColumns
from omitype.core.notices import Notice, examples

_PRIMARY_CELL = re.compile(r"(primary|initial|index|first)( solid)?( tumou?r| diagnosis| disease| cancer)?")
_PRIMARY_FLAG = re.compile(r"\b(primary|initial|index|first|main|principal)\b")
_DIAGNOSIS_NUMBER = re.compile(r"(diagnosis|dx|tumou?r|cancer) (number|num|no|nr|order|seq|sequence|rank)")


def merge_rows(cells: pd.DataFrame, origin: str, notices: list[Notice]) -> pd.DataFrame:
    """Merge the rows that share an index. Cells that no rule settles are missing."""
    varying = list(cells.columns[(cells.groupby(level=0).nunique() > 1).any()])
    if marked := _primary_rows(cells, varying):
        marker, is_primary = marked
        is_other = ~is_primary & is_primary.groupby(level=0).transform("any")
        # A column on which no patient's rows disagree describes the patient, so any row may give it.
        cells = cells.assign(**{name: cells[name].mask(is_other.to_numpy()) for name in varying})
        message = f"{cells.index[is_other].nunique()} patients have several diagnoses, and the primary one counts"
        notices.append(Notice(f"{origin}: {message}, going by '{marker}'."))
    groups = cells.groupby(level=0)
    merged, disagree = groups.first(), groups.nunique() > 1
    for columns in survival_in(cells):
        used = [name for name in columns.used if name != columns.start]
        is_open = cells.index.isin(merged.index[disagree[used].any(axis="columns")])
        visits = cells.loc[is_open, used]
        if columns.start:
            ends = _ends_by_date(cells[used], is_open, columns)
        else:
            ends = {patient: _end_of_follow_up(rows, columns) for patient, rows in visits.groupby(level=0)}
        settled = {patient: row for patient, row in ends.items() if row is not None}
        for patient, row in settled.items():
            merged.loc[patient, used], disagree.loc[patient, used] = row, False
        if settled:
            message = f"{len(settled)} patients have several rows of {examples(used)}. The event counts, or else"
            notices.append(Notice(f"{origin}: {message} the latest follow-up."))
    if disagree.any(axis=None):
        message = (
            f"{origin}: {disagree.any(axis='columns').sum()} patients have several rows that disagree on "
            f"{examples(sorted(disagree.columns[disagree.any()]), 5)}. Those cells count as missing."
        )
        notices.append(Notice(message, "caution"))
    return merged.where(~disagree)


def _primary_rows(cells: pd.DataFrame, varying: list[str]) -> tuple[str, pd.Series] | None:
    """The column that marks the primary diagnosis, which nearly every patient must have, and the rows that it marks."""
    for name in sorted(cells.columns):
        words = {cell: plain_name(text) for cell, text in spellings(cells[name].drop_duplicates()[:20]).items()}
        marks = [cell for cell, text in words.items() if _PRIMARY_CELL.fullmatch(text)]
        if _PRIMARY_FLAG.search(plain_name(name)) or _DIAGNOSIS_NUMBER.fullmatch(plain_name(name)):
            marks += [cell for cell, text in words.items() if text in ("true", "yes", "y", "1")]
        is_primary = cells[name].isin(marks)
        patients = is_primary.groupby(level=0)
        if varying and patients.any().mean() >= 0.9 and (patients.any() & ~patients.all()).any():
            return name, is_primary
    return None


def _ends_by_date(cells: pd.DataFrame, is_open: np.ndarray, columns: SurvivalColumns) -> dict[Any, pd.Series | None]:
    """For each patient of the open rows: the latest contact, and the status that says dead. Nobody dies twice."""
    patients, cells = cells.index[is_open], cells.reset_index(drop=True)
    days = {name: dates.days for name in columns.contact or columns.times if (dates := dates_if_certain(cells[name]))}
    ends: dict[Any, pd.Series | None] = {}
    for patient, rows in cells[is_open].groupby(patients.to_numpy()):
        row = {}
        for name, column in rows.items():
            filled, rank = column.dropna(), days.get(str(name))
            if name == columns.event:
                rank = events_if_certain(column, columns.name)
            if filled.nunique() <= 1:
                row[name] = filled.iloc[0] if len(filled) else np.nan
            elif rank is not None and rank[filled.index].notna().all():
                row[name] = filled[rank[filled.index].idxmax()]
        ends[patient] = pd.Series(row, dtype=object) if len(row) == rows.shape[1] else None
    return ends


def _end_of_follow_up(visits: pd.DataFrame, columns: SurvivalColumns) -> pd.Series | None:
    """The row of the first relapse, of the death, or of the last visit. None if the rows cannot be ordered."""
    visits = visits.reset_index(drop=True)
    times = visits[list(columns.times)].apply(numbers).max(axis="columns").dropna().sort_values()
    if columns.event is None:
        return visits.apply(numbers).max() if visits[columns.time].nunique() <= 1 else None
    status = visits[columns.event][times.index].dropna()
    events = events_if_certain(status, columns.name)
    if status.empty:
        return None
    if events.isna().any():  # whatever the coding, the status that a patient changes to is the event
        if (status.groupby(times).nunique() > 1).any():
            return None
        return visits.loc[status.index[status == status.iloc[-1]][0 if status.nunique() > 1 else -1]]
    happened = events.index[events == 1]
    if happened.empty:
        # An event on a row without a time must not turn into censoring.
        is_untimed = events_if_certain(visits[columns.event], columns.name) == 1
        return visits.loc[is_untimed.idxmax() if is_untimed.any() else status.index[-1]]
    if columns.name not in DEATH_ENDPOINTS:
        return visits.loc[happened[0]]
    return visits.loc[happened[-1]] if times[happened[-1]] == times[status.index[-1]] else None

"""All the tables in one Excel workbook."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from omitype.figures.chart import Tables, file_stems

WORKBOOK = "tables.xlsx"
# Cells are slow to write and to open, and the TSV beside the workbook has them all.
MOST_CELLS = 15_000
_LONGEST_SHEET_NAME = 31


def write_workbook(path: Path, tables: Tables, stems: Mapping[str, str]) -> None:
    """One sheet per table, after a list of contents that says which were cut short."""
    shown = {name: _leading_rows(name, table) for name, table in tables.items()}
    sheets = file_stems(tables, _LONGEST_SHEET_NAME - 3)
    contents = pd.DataFrame(
        [(sheets[name], len(shown[name]), len(tables[name]), f"{stems[name]}.tsv") for name in tables],
        columns=["Sheet", "Rows in the sheet", "Rows in all", "File with all rows"],
    )
    try:
        with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})  # The same result gives the same file.
            heading = book.add_format({"bold": True, "bottom": 1})
            _fill(book.add_worksheet("List of tables"), contents, heading)
            for name, table in shown.items():
                sheet = book.add_worksheet(sheets[name])
                _fill(sheet, table, heading)
                if left_out := len(tables[name]) - len(table):
                    sheet.write_string(len(table) + 2, 0, f"{left_out:,} more rows are in {stems[name]}.tsv.", heading)
    except FileCreateError as error:
        raise error.args[0] from error  # The OSError, such as a full disk.


def _leading_rows(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """All of a table of ordinary size; of a huge one, the best-ranked rows, or else the first."""
    room = max(MOST_CELLS // max(table.shape[1], 1), 1)
    if len(table) <= room or name == "subtypes":
        return table
    if "rank" not in table:
        return table.head(room)
    return table.iloc[np.sort(np.argsort(table["rank"].to_numpy(float), kind="stable")[:room])]


def _fill(sheet: Any, table: pd.DataFrame, heading: Any) -> None:
    """Write by type: `write` would take a label such as =1+1 or {=A1} for a formula."""
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(table.items()):
        sheet.write_string(0, column, str(name), heading)
        longest = len(str(name))
        for row, (value, absent) in enumerate(zip(values.tolist(), values.isna(), strict=True), start=1):
            if absent:
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and abs(value) != np.inf:
                sheet.write_number(row, column, value)
            else:
                sheet.write_string(row, column, str(value))
                longest = max(longest, len(str(value)))
        sheet.set_column(column, column, min(max(longest + 2, 10), 50))

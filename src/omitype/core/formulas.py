"""The one writer of tables, which keeps their text from running as formulas when a spreadsheet opens them."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

# A number such as -1 and a lone sign are harmless. Text with apostrophes already gets one more, so that it comes back.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.]*$))")
_END = "\r\n\uffff"


def write_tsv(path: Path, table: pd.DataFrame, float_format: str | None = None) -> None:
    """Write the columns of a table, with no cell or header that a spreadsheet would run."""
    # Before Python 3.13, csv leaves a carriage return bare unless lines end in one, and what follows it starts a cell.
    table = _formatted(quote_formulas(table), float_format) if float_format else quote_formulas(table)
    text = table.to_csv(sep="\t", index=False, float_format=float_format, lineterminator=_END)
    path.write_text(text.replace(_END, "\n"), encoding="utf-8", newline="")


def _formatted(table: pd.DataFrame, float_format: str) -> pd.DataFrame:
    """Each distinct number of a long table is formatted once, which is many times faster than pandas' own way."""
    for place, (_, column) in enumerate(table.items() if len(table) > 1000 else ()):
        if column.dtype in (np.float32, np.float64):
            codes, values = pd.factorize(column.to_numpy(float).view(np.int64))  # By bits, as -0 is not 0.
            texts = ["" if value != value else float_format % value for value in values.view(float).tolist()]
            table.isetitem(place, pd.Series(np.array(texts, dtype=object)[codes], table.index, dtype=object))
    return table


def quote_formula(text: str) -> str:
    """The text, after an apostrophe if it starts like a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unquote_formula(text: str) -> str:
    """Undo `quote_formula`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def quote_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Apply `quote_formula` to every header and cell."""
    return _respelled(table, quote_formula)


def unquote_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `quote_formulas`."""
    return _respelled(table, unquote_formula)


def _respelled(table: pd.DataFrame, respell: Callable[[str], str]) -> pd.DataFrame:
    def changes(cells: pd.Index | pd.Series) -> dict[str, str]:
        return {cell: new for cell in cells.unique() if isinstance(cell, str) and (new := respell(cell)) != cell}

    result = table.copy(deep=False)
    for place, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column) and (new := changes(column)):
            result.isetitem(place, [new.get(cell, cell) for cell in column])
    return result.rename(columns=changes(table.columns))

"""A result's tables as TSV files that read back as they were."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from omitype.core.formulas import unquote_formula, unquote_formulas
from omitype.results.parts import TextColumns

EMBEDDING = "representation"


def text_columns(tables: Mapping[str, pd.DataFrame]) -> TextColumns:
    """The columns that must come back as text, lest the sample 007 become a 7."""
    texts = ("string", "categorical", "mixed", "mixed-integer")
    places = {
        name: [place for place, (_, column) in enumerate(table.items()) if pd.api.types.infer_dtype(column) in texts]
        for name, table in tables.items()
    }
    return TextColumns(places, all_text_quoted=True)


def read_tables(folder: Path, names: Iterable[str], layout: TextColumns) -> dict[str, pd.DataFrame]:
    """The tables among these files, by their stems."""
    # evidence/ has every digit, so it replaces the same table in tables/.
    files = sorted(
        (Path(name) for name in names if name.endswith(".tsv")), key=lambda file: file.parts[0] == "evidence"
    )
    tables = {}
    for name, file in {file.stem: file for file in files}.items():
        texts = dict.fromkeys(layout.text_columns.get(name, ()), str)
        table = pd.read_csv(folder / file, sep="\t", dtype=texts, keep_default_na=False, na_values=[""])
        tables[name] = unquote_formulas(table) if layout.all_text_quoted else _as_first_written(table, file)
    return tables


def _as_first_written(table: pd.DataFrame, file: Path) -> pd.DataFrame:
    """Results without `all_text_quoted` have apostrophes only in tables/, and never before a sample's ID."""
    if file.parts[0] != "tables":
        return table
    if "sample" not in table:
        return unquote_formulas(table)
    samples = set(table["sample"])
    headers = [name if name in samples else unquote_formula(name) for name in table]
    return unquote_formulas(table).set_axis(headers, axis="columns").assign(sample=table["sample"])

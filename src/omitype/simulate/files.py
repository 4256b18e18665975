"""Write a simulated cohort as the folder of tables that the other commands read."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.core.formulas import quote_formula, write_tsv
from omitype.core.progress import track


def require_file_name(omics: str) -> None:
    """Refuse an omics whose name would not make a plain file name of its own."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", omics) or omics.lower() == "clinical":
        raise InputError(f"'{omics}' cannot name an omics' file. Use letters, digits and underscores, as in mrna_2.")


def write_cohort(cohort: Cohort, folder: Path) -> None:
    """Write NAME.tsv for each omics, with patients in rows, and clinical.tsv."""
    for name, table in cohort.views.items():
        require_file_name(name)
        _write_view(folder / f"{name}.tsv", table)
    if cohort.clinical is not None:
        write_tsv(folder / "clinical.tsv", cohort.clinical.rename_axis("sample").reset_index())


def _write_view(path: Path, table: pd.DataFrame) -> None:
    """One format string for a whole row is several times quicker than `to_csv`."""
    values = table.to_numpy()
    # Counts keep every digit, and other values the five that a measurement could have.
    whole = all(np.array_equal(row, np.rint(row), equal_nan=True) for row in values)
    line = ("\t%.9g" if whole else "\t%.5g") * values.shape[1] + "\n"
    write_tsv(path, pd.DataFrame(columns=["sample", *table.columns]))
    with path.open("a", encoding="utf-8", newline="") as file:
        for sample, row in track(zip(table.index, values, strict=True), f"Writing {path.name}", len(table)):
            file.write(quote_formula(sample) + (line % tuple(row.tolist())).replace("nan", "NA"))

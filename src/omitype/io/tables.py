"""Tables as they stand in their files, before anyone knows which way round they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from omitype.cohort.genome import Genome
from omitype.core.notices import Notice
from omitype.io.sources import NotData, Source

Orientation = Literal["rows", "columns"]

_CHUNK_CELLS = 4_000_000


@dataclass(frozen=True)
class Panels:
    """The gene panel of each sample that had one, and the genes of each panel that a file lists."""

    of_sample: dict[str, str]
    genes: dict[str, frozenset[str]]


@dataclass(frozen=True)
class Segments:
    """One file's `rows`: `sample`, `chrom`, `start`, `end`, and the `value` that its `column` holds.

    With `is_linear`, those are copies or plain ratios, and not logarithms. `build` is what the file states.
    """

    source: Source
    rows: pd.DataFrame
    column: str
    is_linear: bool
    build: str | None
    n_unusable: int


@dataclass
class Matrix:
    """One omics.

    Attributes
    ----------
    values
        float32. They are rearranged in place, unless they are read-only, as a caller's own are.
    corner
        The header over the row names.
    patients
        Where the patients are, if the format fixes it.
    row_notes, column_notes
        Text that stood among the numbers, by its name: one cell for each row, or for each column.
    absent_is_zero
        The file lists events, so a feature that it never mentions is 0 and not unknown.
    genome
        The mutations or segments that the values were made from.
    may_repeat
        One sample ID can stand for several aliquots.
    """

    name: str
    origin: str
    values: np.ndarray
    rows: list[str]
    columns: list[str]
    corner: str = ""
    patients: Orientation | None = None
    row_notes: dict[str, list[str]] = field(default_factory=dict)
    column_notes: dict[str, list[str]] = field(default_factory=dict)
    absent_is_zero: bool = False
    genome: Genome | None = None
    panels: Panels | None = None
    may_repeat: bool = False

    def with_patients_in_rows(self, patients: Orientation) -> "Matrix":
        """The same numbers, not copied."""
        by_row, by_column = (self.rows, self.row_notes), (self.columns, self.column_notes)
        (samples, notes), (features, others) = (by_row, by_column) if patients == "rows" else (by_column, by_row)
        values = self.values if patients == "rows" else self.values.T
        turned = replace(self, values=values, rows=samples, columns=features, row_notes=notes, column_notes=others)
        return replace(turned, corner="", patients="rows")

    def keeping_rows(self, kept: list[int]) -> "Matrix":
        """Some rows, in this order. The matrix itself is spent."""
        notes = {name: [cells[at] for at in kept] for name, cells in self.row_notes.items()}
        return replace(self, values=_take_rows(self.values, kept), rows=[self.rows[at] for at in kept], row_notes=notes)

    def keeping_columns(self, kept: list[int]) -> "Matrix":
        """Some columns, in this order. The matrix itself is spent."""
        notes = {name: [cells[at] for at in kept] for name, cells in self.column_notes.items()}
        columns = [self.columns[at] for at in kept]
        return replace(self, values=_take_rows(self.values.T, kept).T, columns=columns, column_notes=notes)

    def with_features_named(self, names: list[str], former: str) -> "Matrix":
        """The columns under other names. Their present ones become the note called `former`."""
        notes = {header: cells for header, cells in self.column_notes.items() if cells != names}
        return replace(self, columns=names, column_notes=notes | {former: self.columns})


def _take_rows(values: np.ndarray, rows: list[int]) -> np.ndarray:
    """`values[rows]`, in the array's own memory where it may be written to, so that it is never held twice."""
    if rows != list(range(len(rows))):
        order = np.array(rows)
        if not values.flags.writeable:
            return values[order]
        step = max(1, _CHUNK_CELLS // len(rows))
        for start in range(0, values.shape[1], step):
            values[: len(rows), start : start + step] = values[order, start : start + step]
    return values[: len(rows)]


@dataclass
class Annotations:
    """Clinical cells. With `has_ids`, the index holds the sample IDs; without, they are still to be found.

    A `required` table must match the omics; any other is passed over if it does not.
    """

    origin: str
    cells: pd.DataFrame
    has_ids: bool = False
    required: bool = False


@dataclass(frozen=True)
class Specimen:
    """What a sample table says of a sample: its patient, and its kind, such as "Primary Tumor"."""

    patient: str
    kind: str = ""


@dataclass
class Found:
    """Everything that the inputs hold. `declared` are the names that the user gave as name=FILE.

    `single_samples` are files of one sample each, which are read together once all are known.
    """

    matrices: list[Matrix] = field(default_factory=list)
    annotations: list[Annotations] = field(default_factory=list)
    specimens: dict[str, Specimen] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    single_samples: list[Source] = field(default_factory=list)
    segments: list[Segments] = field(default_factory=list)
    used: list[Source] = field(default_factory=list)
    ignored: dict[str, Notice] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def is_declared(self, name: str) -> bool:
        """Whether a table of this name is an omics on the user's word."""
        return name in self.declared or name.startswith("omics_")

    @contextmanager
    def passing_over(self, source: Source) -> Iterator[None]:
        """If the block finds no data in the file, list it as ignored, unless the user asked for this very file."""
        try:
            yield
        except NotData as error:
            if source.named:
                raise
            self.ignored[source.origin] = error.reason

"""Matrices with a frame of their own: GCT, GEO series matrices and Firehose's two header rows."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd

from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples
from omitype.io import limits
from omitype.io.matrix import Layout, read_matrix
from omitype.io.numbers import is_text
from omitype.io.sheet import Sheet
from omitype.io.tables import Annotations, Found, Matrix
from omitype.io.text import Line

# Of Firehose's several columns per sample, the first of these that the file has.
_QUANTITIES = ("reads_per_million_miRNA_mapped", "normalized_count", "raw_count", "RPKM", "Beta_value", "read_count")


def read_gct(origin: str, name: str, lines: Iterator[Line]) -> Matrix:
    """GCT 1.2 or 1.3: a version, a line of sizes, then the table."""
    try:
        _, (_, second) = islice(lines, 2)
        sizes = [int(size) for size in second.split()]
        n_rows, n_columns, n_notes, n_text_rows = [*sizes, 1, 0] if len(sizes) == 2 else sizes
    except ValueError:
        raise InputError(f"{origin}, line 2: a GCT file gives its numbers of rows and columns here.") from None
    limits.require_shape(origin, n_rows, n_columns)
    sheet = Sheet(origin, lines, "\t", header="first")
    if len(sheet.header) != 1 + n_notes + n_columns or min(sizes) < 0:
        found = len(sheet.header) - 1 - n_notes
        raise InputError(f"{origin}: line 2 promises {n_columns} samples, but the header has {found}. Correct line 2.")
    layout = Layout(0, range(1, 1 + n_notes), range(1 + n_notes, len(sheet.header)))
    matrix = read_matrix(sheet, name, layout, min(n_text_rows, limits.MAX_FEATURES))
    if len(matrix.rows) != n_rows:
        fault = "is cut short" if len(matrix.rows) < n_rows else "has too many rows"
        raise InputError(
            f"{origin} {fault}: line 2 promises {n_rows} rows, but it has {len(matrix.rows)}. "
            "Download it again, or correct line 2 if you changed the rows on purpose."
        )
    return replace(matrix, patients="columns")


def read_series_matrix(origin: str, name: str, lines: Iterator[Line], found: Found) -> None:
    """A GEO series matrix. The samples' titles, sources and characteristics become clinical columns."""
    described = []
    for _, line in lines:
        if line.startswith("!series_matrix_table_begin"):
            break
        if line.startswith(("!Sample_title", "!Sample_source_name_ch1", "!Sample_characteristics_ch1")):
            described.append(line)
    sheet = Sheet(origin, _until_table_end(origin, lines), "\t", header="first")
    if not sheet.head:
        raise InputError(f"{origin} has no values. GEO keeps sequencing results in the series' supplementary files.")
    matrix = read_matrix(sheet, name, Layout(0, [], range(1, len(sheet.header))))
    traits: dict[str, dict[str, str]] = {}
    for field, *cells in csv.reader(described, delimiter="\t"):
        for sample, cell in zip(matrix.columns, cells, strict=False):
            # A sample that lacks one characteristic has its others moved up a line, so each cell names its own.
            trait, colon, value = cell.partition(":")
            if "characteristics" not in field or not colon:
                trait, value = field.removeprefix("!Sample_").removesuffix("_ch1"), cell
            if value.strip():
                traits.setdefault(trait.strip(), {})[sample] = value.strip()
    found.matrices.append(replace(matrix, patients="columns"))
    if traits:
        found.annotations.append(Annotations(origin, pd.DataFrame(traits, dtype=object), has_ids=True))


def _until_table_end(origin: str, lines: Iterator[Line]) -> Iterator[Line]:
    for number, line in lines:
        if line.startswith("!series_matrix_table_end"):
            return
        yield number, line
    raise InputError(f"{origin} is cut short: the line '!series_matrix_table_end' is missing. Download it again.")


def has_second_header(sheet: Sheet) -> bool:
    """Whether the sheet is Firehose's, with barcodes in one header row and quantities in the next."""
    is_firehose = sheet.header[0] in ("Hybridization REF", "Sample REF") and len(sheet.header) > 1
    return is_firehose and bool(sheet.head) and all(map(is_text, sheet.head[0][1 : len(sheet.header)]))


def read_firehose(sheet: Sheet, name: str, found: Found) -> None:
    """One quantity per sample from a Firehose matrix."""
    quantities = sheet.head[0][: len(sheet.header)]
    offered = {quantity.lower(): quantity for quantity in quantities[1:]}
    chosen = next((offered[known.lower()] for known in _QUANTITIES if known.lower() in offered), quantities[1])
    values = [at for at in range(1, len(quantities)) if quantities[at] == chosen]
    matrix = read_matrix(sheet, name, Layout(0, [], values), n_text_rows=1)
    found.matrices.append(replace(matrix, patients="columns", column_notes={}))
    if others := sorted(set(offered.values()) - {chosen}):
        found.notices.append(Notice(f"{name}: of each sample's columns '{chosen}' is used, not {examples(others)}."))

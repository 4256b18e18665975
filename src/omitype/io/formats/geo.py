"""GEO's series matrix. The samples' titles, sources and characteristics become clinical columns."""

import csv
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from omitype.core.errors import InputError
from omitype.io.matrix import Layout, read_matrix
from omitype.io.open_file import OpenFile
from omitype.io.tables import Annotations, Found
from omitype.io.text import Line
from omitype.io.text_table import TextTable


def recognise(file: OpenFile) -> bool:
    return file.first_line.startswith(("!Series_", "!Sample_"))


def read(file: OpenFile, found: Found) -> None:
    origin, name, lines = file.source.origin, file.source.name, file.lines
    described = []
    for _, line in lines:
        if line.startswith("!series_matrix_table_begin"):
            break
        if line.startswith(("!Sample_title", "!Sample_source_name_ch1", "!Sample_characteristics_ch1")):
            described.append(line)
    table = TextTable(origin, _until_table_end(origin, lines), "\t", header="first")
    if not table.head:
        raise InputError(f"{origin} has no values. GEO keeps sequencing results in the series' supplementary files.")
    matrix = read_matrix(table, name, Layout(0, [], range(1, len(table.header))))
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

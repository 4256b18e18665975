"""Tables with a row for each measurement: sample, feature and value."""

from array import array
from typing import cast

import numpy as np

from omitype.clinical.cells import is_missing, plain_name
from omitype.core.errors import InputError
from omitype.io import headers, limits
from omitype.io.numbers import to_number
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found, Matrix
from omitype.io.text_table import TextTable

_VALUE_HEADERS = ("value", "expression", "count", "counts", "abundance", "intensity", "beta", "tpm", "fpkm")


def recognise(file: OpenFile) -> bool:
    return not file.is_named_clinical and long_columns(file.table) is not None


def long_columns(table: TextTable) -> tuple[int, int, int] | None:
    """Positions of sample, feature and value, if the table has a row for each measurement."""
    header = table.header[:20]
    sample = next((at for at, name in enumerate(header) if headers.is_sample_header(name)), None)
    feature = next((at for at, name in enumerate(header) if headers.is_feature_header(name)), None)
    value = next((at for at, name in enumerate(header) if plain_name(name) in _VALUE_HEADERS), None)
    return None if sample is None or feature is None or value is None else (sample, feature, value)


def read(file: OpenFile, found: Found) -> None:
    """Spread the rows into a matrix. A pair of sample and feature without a row is missing."""
    table = file.table
    sample_at, feature_at, value_at = cast(tuple[int, int, int], long_columns(table))
    spare_at = table.position("Entrez_Gene_Id")
    samples: dict[str, int] = {}
    features: dict[tuple[str, str], int] = {}
    rows, positions, numbers = array("i"), array("i"), array("d")
    for number, line in table.lines():
        cells = table.cells(number, line, pad=True)
        cell = cells[value_at]
        try:
            numbers.append(to_number(cell, "decimal" if table.delimiter == ";" and "," in cell else None))
        except ValueError:
            raise InputError(
                f"{table.origin}, line {number}, column {table.header[value_at]}: '{cell[:60]}' is not a "
                "plain number. Leave the cell empty if it was not measured."
            ) from None
        rows.append(samples.setdefault(cells[sample_at], len(samples)))
        feature = (cells[feature_at], "" if spare_at is None else cells[spare_at])
        positions.append(features.setdefault(feature, len(features)))
    limits.require_shape(table.origin, len(samples), len(features))
    labels = [spare if spare and is_missing(symbol) else symbol for symbol, spare in features]
    values = np.full((len(samples), len(features)), np.nan, dtype=np.float32)
    with np.errstate(over="ignore"):
        given = np.asarray(numbers, dtype=np.float32)
    place = np.asarray(rows, dtype=np.intp), np.asarray(positions, dtype=np.intp)
    np.fmax.at(values, place, given)  # Of two rows for one pair, a value outranks a gap.
    if len(clashes := np.flatnonzero((values[place] != given) & ~np.isnan(given))):
        sample, label = [*samples][rows[clashes[0]]], labels[positions[clashes[0]]]
        raise InputError(f"{table.origin}: sample '{sample}' has two different values of '{label}'. Keep one.")
    found.matrices.append(Matrix(file.source.name, table.origin, values, [*samples], labels, patients="rows"))

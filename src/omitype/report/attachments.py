"""The files that travel inside the page, so that its downloads work wherever it is sent."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from omitype.figures.chart import Chart, Tables

# Most mail servers take a page of this size.
MOST_BYTES = 11_900_000
_BYTES_OF_LINKS = 600
_BEST_COMPRESSION = 8
_TYPES = {".pdf": "application/pdf", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
_TRACE = "omitype_table"


@dataclass(frozen=True)
class Attachment:
    """A link that holds its file. Without JavaScript to unpack it, a table is saved as NAME.tsv.gz."""

    saved_as: str
    address: str

    @classmethod
    def of(cls, file: Path) -> "Attachment":
        if file.suffix in _TYPES:
            return cls(file.name, f"data:{_TYPES[file.suffix]};base64,{b64encode(file.read_bytes()).decode()}")
        return cls(f"{file.name}.gz", f"data:application/gzip;base64,{packed(file.read_bytes())}")


def packed(content: bytes) -> str:
    """As gzip in base 64."""
    return b64encode(gzip.compress(content, 4, mtime=0)).decode()


def attach(files: Iterable[Path], room: int) -> dict[str, Attachment]:
    """By name, as many files as fit in `room` bytes: tables, then figures, then the workbook, smallest first."""
    attached, sizes = {}, {file: file.stat().st_size for file in files}
    for file in sorted(sizes, key=lambda file: ([".tsv", *_TYPES].index(file.suffix), sizes[file], file.name)):
        if sizes[file] < room * _BEST_COMPRESSION:
            attachment = Attachment.of(file)
            if (size := len(attachment.address) + _BYTES_OF_LINKS) <= room:
                attached[file.name] = attachment
                room -= size
    return attached


def traced(tables: Tables) -> dict[str, pd.DataFrame]:
    """The tables, each with its name in `attrs`, which pandas hands on to whatever is cut from it."""
    copies = {name: table.copy(deep=False) for name, table in tables.items()}
    for name, table in copies.items():
        table.attrs = {_TRACE: name}
    return copies


def sources_of(chart: Chart) -> list[str]:
    """The tables that a chart is drawn from: those that it names or is named for, and `traced` arguments."""
    return list(dict.fromkeys([*chart.sources, chart.name, *_traces(chart.make)]))


def _traces(value: object) -> Iterator[str]:
    if isinstance(value, pd.DataFrame | pd.Series):
        yield from filter(None, [value.attrs.get(_TRACE)])
    elif isinstance(value, partial):
        yield from _traces([value.args, value.keywords])
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _traces(inner)

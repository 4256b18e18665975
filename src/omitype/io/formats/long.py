"""Long tables: MOFA's, Olink's, DIA-NN's and Spectronaut's reports, and any with sample, feature and value."""

from typing import cast

from omitype.io.long_tables import LongColumns, long_columns, read_long
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found


def recognise(file: OpenFile) -> bool:
    return long_columns(file.table.header, file.table.head) is not None and not file.is_named_clinical


def read(file: OpenFile, found: Found) -> None:
    read_long(file.table, file.source.name, cast(LongColumns, long_columns(file.table.header, file.table.head)), found)

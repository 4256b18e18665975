"""A search engine's table of proteins, peptides or sites, and any other with a known program's quantities."""

from omitype.io.exports import is_export, read_export
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found


def recognise(file: OpenFile) -> bool:
    return file.table.has_header and is_export(file.table.header)


def read(file: OpenFile, found: Found) -> None:
    read_export(file.table, file.source.name, found)

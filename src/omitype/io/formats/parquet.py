"""Parquet files, read by the same rules as a DataFrame."""

import pandas as pd

from omitype.core.errors import InputError, import_extra
from omitype.io import limits
from omitype.io.frames import read_frame
from omitype.io.open_file import OpenFile
from omitype.io.sources import Source, reading
from omitype.io.tables import Found


def recognise(file: OpenFile) -> bool:
    return file.source.suffix in (".parquet", ".pq")


def read(file: OpenFile, found: Found) -> None:
    read_frame(file.source.name, file.source.origin, read_parquet(file.source), found)


def read_parquet(source: Source) -> pd.DataFrame:
    arrow = import_extra("pyarrow", "parquet", "Reading Parquet")
    parquet = import_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    with reading(source.origin):
        try:
            metadata = parquet.read_metadata(source.path)
            limits.require_shape(source.origin, metadata.num_rows, metadata.num_columns)
            return pd.read_parquet(source.path)
        except (arrow.ArrowException, ValueError, LookupError, TypeError) as error:
            raise InputError(f"{source.origin} is not a whole Parquet file ({error}). Save it again.") from error

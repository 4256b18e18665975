"""The table of formats. A new format is a module with `recognise` and `read`, and a line here.

`read` adds a `Matrix` or `Annotations` to `found`. `file.source.name` keeps any extension that `sources.stem` does not
know, and a file whose extension `not_data` lists is refused before it comes here.

`cbioportal`, `gdc` and `headerless` concern a whole folder, so `gathering` asks them before any one file is read.
"""

from collections.abc import Callable

from omitype.io.formats import (
    clinical,
    firehose,
    gct,
    genomestudio,
    geo,
    gistic,
    hdf5,
    long,
    maf,
    not_data,
    parquet,
    per_sample,
    plain,
    proteomics,
    r_data,
    segments,
)
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found

# The first to recognise a file reads it. Keep to the three groups: each opens the file further than the last.
FORMATS: list[tuple[Callable[[OpenFile], bool], Callable[[OpenFile, Found], None]]] = [
    # By `file.source`, its name and bytes
    (hdf5.recognise, hdf5.read),
    (parquet.recognise, parquet.read),
    (r_data.recognise, r_data.read),
    # By `file.first_line`
    (not_data.is_failed_download, not_data.refuse_failed_download),
    (gct.recognise, gct.read),
    (geo.recognise, geo.read),
    (genomestudio.recognise, genomestudio.read),
    # By `file.table`, its header and first rows
    (segments.recognise, segments.read),
    (per_sample.recognise, per_sample.read),
    (not_data.is_unusable, not_data.refuse_unusable),
    (maf.recognise, maf.read),
    (long.recognise, long.read),
    (gistic.recognise, gistic.read),
    (proteomics.recognise, proteomics.read),
    (clinical.recognise, clinical.read),
    (firehose.recognise, firehose.read),
    (lambda file: True, plain.read),
]

"""What one file or DataFrame is: an omics in some format, a clinical table, or neither."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice

import pandas as pd

from omitype.clinical.cells import plain_name
from omitype.cohort.intake.names import is_omics
from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples
from omitype.io import cbioportal, containers, gdc, names, workbook
from omitype.io.expression_formats import has_second_header, read_firehose, read_gct, read_series_matrix
from omitype.io.frames import as_text, frame_annotations, frame_matrix, read_parquet
from omitype.io.long_formats import Mutations, long_columns, mutation_columns, read_long
from omitype.io.matrix import read_matrix
from omitype.io.numbers import is_number, is_text
from omitype.io.sheet import Sheet
from omitype.io.sources import NotData, Source, reading
from omitype.io.tables import Annotations, Found
from omitype.io.text import Line, text_lines

_TABLE_SUFFIXES = (".csv", ".tsv", ".gct", ".maf", ".cct", ".cbt", ".tsi", *workbook.SUFFIXES)
_NOT_A_TABLE = re.compile(
    r"\.(md|rst|pdf|html?|json|ya?ml|toml|xml|png|jpe?g|svg|tiff?|svs|docx?|pptx?|py|r|rmd|ipynb|sh|log|gmt|md5|bak"
    r"|ini|db|part|safetensors|bam|bai|cram|fastq|fq|vcf|idat|cel)(\.gz)?$",
    re.IGNORECASE,
)
_PROSE = re.compile(r"(read ?me|licen[cs]e|notes?|legend|changes|changelog|source|citation|makefile)\b")
_FOREIGN = (
    ".rds",
    ".rda",
    ".rdata",
    ".mat",
    ".npy",
    ".npz",
    ".pkl",
    ".h5",
    ".gctx",
    ".ods",
    ".bz2",
    ".xz",
    ".7z",
    ".rar",
)
EARLIER_RESULT = "is an earlier omitype result"
# Tables that portals and omitype leave beside the data, by the columns that they all have.
_NOT_DATA = {
    "is a download manifest, not data": ("id", "filename", "md5", "size"),
    EARLIER_RESULT: ("sample", "subtype", "confidence"),
    "holds copy-number segments, not a value per gene": ("seg.mean",),
    "holds segments, not a value per gene": ("Segment_Mean",),
    "holds segments, not a value for each gene": ("sample", "chr", "start", "end", "value"),
    "is Xena's map of probes to genes": ("gene", "chrom", "chromStart", "chromEnd"),
}


def refuse_by_name(source: Source) -> None:
    """Raise NotData for a file that need not be opened."""
    if source.suffix in _FOREIGN:
        raise NotData(source.origin, "is in a format that omitype does not read", "Export it as CSV or TSV.")
    if source.named:
        return
    if source.path.is_dir():
        raise NotData(source.origin, "is a folder", usual=True)
    if _NOT_A_TABLE.search(source.path.name) or _PROSE.match(plain_name(source.name)) or not source.path.is_file():
        raise NotData(source.origin, "is not a table", usual=True)
    if plain_name(source.name) == "manifest":
        raise NotData(source.origin, "is a download manifest, not data", usual=True)


def read_file(source: Source, found: Found) -> bool:
    """Add what the file holds to `found`, or raise NotData. False for one sample's file, which needs its like."""
    if source.suffix in containers.SUFFIXES:
        containers.read_container(containers.open_container(source), source.name, source.origin, found)
    elif source.suffix in (".parquet", ".pq"):
        read_frame(source.name, source.origin, read_parquet(source), found)
    elif workbook.is_workbook(source):
        _read_workbook(source, found)
    else:
        with reading(source.origin), closing(text_lines(source)) as lines:
            return _read_text(source, lines, found)
    return True


def read_frame(name: str, origin: str, frame: pd.DataFrame, found: Found) -> None:
    """Add a DataFrame to `found`, as an omics or as a clinical table."""
    if _is_clinical(name, str(frame.index.name or ""), as_text(frame.columns), as_text(frame.index), True):
        found.annotations.append(frame_annotations(origin, frame, _is_required(name)))
    else:
        found.matrices.append(frame_matrix(name, origin, frame))


def _read_workbook(source: Source, found: Found) -> None:
    sheets = workbook.worksheets(source)
    tables = [(title, lines) for title, lines in sheets if not _PROSE.match(plain_name(title))]
    inner = Found()
    for title, lines in tables:
        part = replace(source, origin=f"{source.origin} [{title}]", name=title) if len(tables) > 1 else source
        if re.fullmatch(r"(sheet|tabelle|feuil|hoja)\s?\d+", title, re.IGNORECASE) and len(tables) > 1:
            part = replace(part, name=f"{source.name} {title}")
        try:
            _read_sheet(part, Sheet(part.origin, lines, "\t"), inner)
        except NotData as error:
            if len(tables) == 1:
                raise
            found.ignored[part.origin] = error.reason
    if not (inner.matrices or inner.annotations):
        raise InputError(f"{source.origin} has no sheet with a table. Leave it out.")
    if len(inner.matrices) == 1 and not inner.annotations:
        inner.matrices[0].name = source.name
    found.matrices += inner.matrices
    found.annotations += inner.annotations
    found.specimens |= inner.specimens
    found.notices += inner.notices


def _read_text(source: Source, lines: Iterator[Line], found: Found) -> bool:
    try:
        top = list(islice(lines, 1))
        first, lines = top[0][1].strip() if top else "", chain(top, lines)
        if first.startswith("version https://git-lfs"):
            raise InputError(f"{source.origin} is a Git LFS pointer, not the data. Run 'git lfs pull' in its folder.")
        if first.lower().startswith(("<!doctype", "<html", "<?xml")):
            raise NotData(source.origin, "is a web page, not a table", "Download the table itself.")
        if first in ("#1.2", "#1.3"):
            found.matrices.append(read_gct(source.origin, source.name, lines))
            return True
        if first.startswith(("!Series_", "!Sample_")):
            read_series_matrix(source.origin, source.name, lines, found)
            return True
        sheet = Sheet(source.origin, lines)
    except NotData as error:
        if source.suffix in _TABLE_SUFFIXES:  # it claims to be a table, so passing over it could lose an omics
            raise InputError(str(error)) from None
        raise
    if gdc.sample_layout(source, sheet):
        return False
    _read_sheet(source, sheet, found)
    return True


def _read_sheet(source: Source, sheet: Sheet, found: Found) -> None:
    name, header = source.name, sheet.header
    for cause, columns in _NOT_DATA.items():
        if all(sheet.position(column) is not None for column in columns) and name != "clinical":
            raise NotData(source.origin, cause, usual=True)
    if len(header) == 1 and not names.is_clinical(name, []):
        raise NotData(source.origin, "has only one column")
    if not sheet.head and _may_be_omics(source, sheet):
        raise InputError(f"{sheet.origin} has no rows of numbers under its header. Save it again, or leave it out.")
    is_named = names.is_named_clinical(name, len(header) - 1)
    if not is_named and (mutations_at := mutation_columns(sheet)):
        mutations = Mutations(cbioportal.sequenced_samples(source))
        mutations.add(sheet, mutations_at)
        mutations.store(name, source.origin, found)
    elif not is_named and (values_at := long_columns(sheet)):
        found.matrices.append(read_long(sheet, name, values_at))
    elif _is_clinical(name, header[0], header[1:], [row[0] for row in sheet.head], sheet.is_whole) or _is_wordy(sheet):
        cells = _clinical_cells(sheet)
        found.specimens |= cbioportal.specimens(cells)
        found.annotations.append(Annotations(source.origin, cells, required=source.named or _is_required(name)))
    elif has_second_header(sheet):
        read_firehose(sheet, name, found)
    elif source.suffix not in _TABLE_SUFFIXES and not any(is_number(cell) for row in sheet.head for cell in row[1:]):
        raise NotData(source.origin, "has no columns of numbers")
    else:
        found.matrices.append(read_matrix(sheet, name))
    if sheet.skipped:
        message = f"{len(sheet.skipped)} comment or footnote lines are passed over (lines {examples(sheet.skipped)})."
        found.notices.append(Notice(f"{source.origin}: {message}"))


def _may_be_omics(source: Source, sheet: Sheet) -> bool:
    """By its name and header. Portals ship empty tables about patients, such as GDC's exposure.tsv."""
    if is_omics(source.name) or mutation_columns(sheet) or long_columns(sheet):
        return True
    is_table = source.suffix in _TABLE_SUFFIXES or (names.is_id_header(sheet.header[0]) and sheet.delimiter != " ")
    return is_table and not any(map(names.is_sample_header, sheet.header[1 : names.EDGE_COLUMNS]))


def _clinical_cells(sheet: Sheet) -> pd.DataFrame:
    """A clinical table's cells, without the further header rows of Firehose and of TCGA's biotab files."""
    if not sheet.head:
        raise InputError(f"{sheet.origin} has a header but no rows. Leave it out.")
    n_extra = 1 if has_second_header(sheet) and sheet.head[0][0] == "Composite Element REF" else 0
    if len(sheet.head) > 1 and sheet.head[1][0].startswith("CDE_ID:"):
        n_extra = 2
    return sheet.table().iloc[n_extra:]


def _is_required(name: str) -> bool:
    return re.search(r"\b(clinical|survival)\b", plain_name(name)) is not None


def _is_clinical(name: str, corner: str, columns: list[str], rows: list[str], has_all_rows: bool) -> bool:
    """By the table's name, by its columns, or, since clinical tables are transposed too, by its rows."""
    if names.is_named_clinical(name, len(columns)):
        return True
    if has_all_rows and names.is_clinical(name, rows) and names.clinical_columns(rows):
        return True
    return names.is_clinical(name, columns) and not names.is_feature_header(corner) and not names.are_features(rows)


def _is_wordy(sheet: Sheet) -> bool:
    """Whether the table may be about samples, and more of its cells are words than numbers."""
    cells = [cell for row in sheet.head[:20] for cell in row[1:500]]
    n_words, n_numbers = sum(map(is_text, cells)), sum(map(is_number, cells))
    if any(map(names.is_sample_header, sheet.header[:30])):
        return n_words > n_numbers
    return n_words > 0 and not n_numbers and plain_name(sheet.header[0]) in ("", "id")

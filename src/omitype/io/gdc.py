"""One file per sample, as the GDC portal and read counters write them, and GDC's sample sheet."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples
from omitype.core.progress import track
from omitype.io import limits
from omitype.io.long_formats import Mutations, mutation_columns
from omitype.io.matrix import Layout, read_matrix
from omitype.io.sheet import Sheet
from omitype.io.sources import NotData, Source, contents
from omitype.io.tables import Found, Matrix, Specimen
from omitype.io.text import text_lines

# The omics' name, the column of features and the column of values.
_HEADED = (
    ("mrna", "gene_id", "unstranded"),
    ("mirna", "miRNA_ID", "read_count"),
    ("cnv", "gene_id", "copy_number"),
    ("rppa", "peptide_target", "protein_expression"),
)
# Files of two columns without a header are known by the end of their name.
_BARE = {
    "mrna": re.compile(r"[._](htseq[._]counts?|htseq|counts)(\.txt|\.tsv)?(\.gz)?$"),
    "fpkm": re.compile(r"\.FPKM\.txt(\.gz)?$"),
    "fpkm_uq": re.compile(r"\.FPKM-UQ\.txt(\.gz)?$"),
    "methylation": re.compile(r"\.level3betas\.txt(\.gz)?$"),
}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MAX_FOLDER_DEPTH = 3


def is_sample_sheet(sheet: Sheet) -> bool:
    return all(sheet.position(column) is not None for column in ("File Name", "Case ID", "Sample ID"))


def sample_layout(source: Source, sheet: Sheet) -> tuple[str, Layout] | None:
    """The omics and its columns, if the file holds one sample's profile."""
    for omics, feature, value in _HEADED:
        ids, values = sheet.position(feature), sheet.position(value)
        if ids is not None and values is not None and sheet.position("isoform_coords", "sample") is None:
            symbols = sheet.position("gene_name")
            return omics, Layout(ids, [] if symbols is None else [symbols], [values])
    if len(sheet.header) == 2 and not sheet.has_header:
        return next(((omics, Layout(0, [], [1])) for omics, end in _BARE.items() if end.search(source.path.name)), None)
    return None


def read_listed(tables: Sequence[pd.DataFrame], places: Sequence[Source], scratch: Path, found: Found) -> set[Path]:
    """Read the files that the sample sheets list, wherever under `places` they are; return the places used."""
    listed = {row["file name"]: row for table in tables for row in table.rename(columns=str.lower).to_dict("records")}
    files, used = [], set()
    for place in places:
        for source in _files_under(place, scratch, _MAX_FOLDER_DEPTH):
            name = source.path.name
            if row := listed.pop(name, None) or listed.pop(f"{name}.gz", None):
                files.append((source, _tumour_sample(row, found)))
                used.add(place.path)
    if listed:
        message = f"{len(listed)} files in the sample sheet were not found ({examples(sorted(listed), 2)})."
        found.notices.append(Notice(message, "caution"))
    _combine(files, found)
    return used


def read_unlisted(sources: Sequence[Source], found: Found) -> None:
    """Read files of one sample each that no sample sheet lists, naming each sample after its file."""
    if len(sources) > 1 and (anonymous := [source.origin for source in sources if _UUID.match(source.path.name)]):
        raise InputError(
            f"{anonymous[0]} holds one sample, and no sample sheet says whose. "
            "Put the cart's gdc_sample_sheet.tsv from the GDC portal beside the files."
        )
    _combine([(source, re.split(r"\.|_htseq|_counts", source.path.name)[0]) for source in sources], found)


def _files_under(source: Source, scratch: Path, levels: int) -> Iterator[Source]:
    if source.path.is_file() and not source.is_archive:
        yield source
    elif levels and (source.path.is_dir() or source.is_archive):
        for inner in contents(source, scratch):
            yield from _files_under(inner, scratch, levels - 1)


def _tumour_sample(row: Mapping[Hashable, str], found: Found) -> str:
    """Paired analyses list the tumour and its normal in one row, in either order."""
    samples = [sample.strip() for sample in row["sample id"].split(",")]
    columns = [row[name].split(",") for name in ("sample type", "tissue type", "tumor descriptor") if name in row]
    kinds = [" ".join(cells[at] for cells in columns if at < len(cells)) for at in range(len(samples))]
    kind, sample = min(zip(kinds, samples, strict=True), key=lambda pair: "normal" in pair[0].lower())
    found.specimens[sample] = Specimen(row["case id"].split(",")[0].strip(), kind)
    return sample


def _combine(files: Sequence[tuple[Source, str]], found: Found) -> None:
    stacks: dict[str, _Stack] = {}
    mutations = Mutations()
    for source, sample in track(files, "Reading samples", len(files)):
        try:
            with closing(text_lines(source)) as lines:
                sheet = Sheet(source.origin, lines)
                if columns := mutation_columns(sheet):
                    mutations.add(sheet, columns, sample)
                elif recognised := sample_layout(source, sheet):
                    omics, layout = recognised
                    profile = read_matrix(sheet, omics, layout)
                    stacks.setdefault(omics, _Stack(profile)).add(sample, profile)
                else:
                    raise NotData(source.origin, "is not a kind of GDC file that omitype reads")
            found.used.append(source)
        except NotData as error:
            found.pass_over(source, error)
    found.matrices += [stack.matrix() for stack in stacks.values()]
    if mutations.genes:
        mutations.store("mutation", "the MAF files", found)


class _Stack:
    """Profiles of one omics, a row each."""

    def __init__(self, first: Matrix) -> None:
        self.first = first
        self.samples: list[str] = []
        self.numbers = bytearray()

    def add(self, sample: str, profile: Matrix) -> None:
        first, values = self.first, profile.values[:, 0]
        if profile.rows != first.rows:
            features = pd.Index(profile.rows)
            if features.has_duplicates or sorted(profile.rows) != sorted(first.rows):
                raise InputError(
                    f"{profile.origin} ({len(profile.rows)} features) and {first.origin} ({len(first.rows)}) do not "
                    "list the same features. One may be cut short; use files of one platform and workflow."
                )
            values = values[features.get_indexer(pd.Index(first.rows))]
        limits.require_shape(profile.origin, len(self.samples) + 1, len(values))
        self.samples.append(sample)
        self.numbers += values.tobytes()

    def matrix(self) -> Matrix:
        first = self.first
        features = pd.Series(first.rows)
        if "gene_name" in first.row_notes:
            symbols = pd.Series(first.row_notes["gene_name"])
            features = symbols.where((symbols != "") & ~symbols.duplicated(keep=False), features)
        values = np.frombuffer(self.numbers, dtype=np.float32).reshape(len(self.samples), -1)
        origin = first.origin if len(self.samples) == 1 else f"{len(self.samples)} files of one sample each"
        return Matrix(first.name, origin, values, self.samples, features.tolist(), patients="rows")

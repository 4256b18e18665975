"""One file for each sample, as the GDC portal and read counters write them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from omitype.core.errors import InputError
from omitype.core.progress import track
from omitype.io import limits
from omitype.io.formats.maf import Mutations, mutation_columns
from omitype.io.matrix import Layout, read_matrix
from omitype.io.open_file import OpenFile
from omitype.io.sources import NotData, Source
from omitype.io.tables import Found, Matrix
from omitype.io.text_table import TextTable, open_table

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


def recognise(file: OpenFile) -> bool:
    return not file.is_worksheet and _layout(file.source, file.table) is not None


def read(file: OpenFile, found: Found) -> None:
    """Set the file aside until all of its like are known."""
    found.single_samples.append(file.source)


def _layout(source: Source, table: TextTable) -> tuple[str, Layout] | None:
    """The omics and its columns, if the file holds one sample's profile."""
    for omics, feature, value in _HEADED:
        ids, values = table.position(feature), table.position(value)
        if ids is not None and values is not None and table.position("isoform_coords", "sample") is None:
            symbols = table.position("gene_name")
            return omics, Layout(ids, [] if symbols is None else [symbols], [values])
    if len(table.header) == 2 and not table.has_header:
        return next(((omics, Layout(0, [], [1])) for omics, end in _BARE.items() if end.search(source.path.name)), None)
    return None


def read_unlisted(sources: Sequence[Source], found: Found) -> None:
    """Read files of one sample each that no sample sheet lists, naming each sample after its file."""
    if len(sources) > 1 and (anonymous := [source.origin for source in sources if _UUID.match(source.path.name)]):
        raise InputError(
            f"{anonymous[0]} holds one sample, and no sample sheet says whose. "
            "Put the cart's gdc_sample_sheet.tsv from the GDC portal beside the files."
        )
    combine([(source, re.split(r"\.|_htseq|_counts", source.path.name)[0]) for source in sources], found)


def combine(files: Sequence[tuple[Source, str]], found: Found) -> None:
    """Join files, each given with its sample, into one matrix for each omics."""
    stacks: dict[str, _Stack] = {}
    mutations = Mutations()
    for source, sample in track(files, "Reading samples"):
        with found.passing_over(source), open_table(source) as table:
            if mutation_columns(table):
                mutations.add(table, sample)
            elif recognised := _layout(source, table):
                omics, layout = recognised
                profile = read_matrix(table, omics, layout)
                stacks.setdefault(omics, _Stack(profile)).add(sample, profile)
            else:
                raise NotData(source.origin, "is not a kind of GDC file that omitype reads")
            found.used.append(source)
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

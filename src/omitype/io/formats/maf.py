"""Mutations, a row each: MAF files and Xena's lists."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from omitype.clinical.cells import is_missing
from omitype.core.errors import InputError
from omitype.core.notices import Notice
from omitype.io import limits
from omitype.io.formats import cbioportal
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found, Matrix
from omitype.io.text_table import TextTable

# MAF's Variant_Classification, and Sequence Ontology terms without "_variant", for changes that spare the protein.
_SILENT = frozenset(
    {"silent", "intron", "3'utr", "5'utr", "3'flank", "5'flank", "igr", "rna", "lincrna", "splice_region"}
    | {"targeted_region", "synonymous", "3_prime_utr", "5_prime_utr", "upstream_gene", "downstream_gene"}
    | {"intergenic", "non_coding_transcript_exon", "non_coding_transcript", "stop_retained"}
)


def recognise(file: OpenFile) -> bool:
    return not file.is_named_clinical and mutation_columns(file.table) is not None


def read(file: OpenFile, found: Found) -> None:
    mutations = Mutations(cbioportal.sequenced_samples(file.source))
    mutations.add(file.table)
    mutations.store(file.source.name, file.source.origin, found)


def mutation_columns(table: TextTable) -> tuple[int, int, int | None] | None:
    """Positions of sample, gene and effect in a MAF or in one of Xena's mutation lists."""
    effect = table.position("Variant_Classification", "effect")
    gene, sample = table.position("Hugo_Symbol", "gene"), table.position("Tumor_Sample_Barcode")
    if sample is None and effect is not None:
        sample = table.position("sample", "Sample_ID")
    return None if sample is None or gene is None else (sample, gene, effect)


class Mutations:
    """The mutated genes of each sequenced sample, from one or many MAF files."""

    def __init__(self, sequenced: Iterable[str] = ()) -> None:
        self.genes: dict[str, set[str]] = {sample: set() for sample in sequenced}
        self.n_silent = 0

    def add(self, table: TextTable, sample: str | None = None) -> None:
        """Take in one file. `sample` replaces the IDs of a file that is known to hold just that sample."""
        sample_at, gene_at, effect_at = cast(tuple[int, int, int | None], mutation_columns(table))
        listed = [line.partition(":")[2] for line in table.comments if line.startswith("#sequenced_samples:")]
        for sequenced in [sample] if sample else " ".join(listed).split():
            self.genes.setdefault(sequenced, set())
        for number, line in table.lines():
            cells = table.cells(number, line, pad=True)
            if not (sample or cells[sample_at]):
                raise InputError(f"{table.origin}, line {number}: the sample is missing. The file may be cut short.")
            mutated = self.genes.setdefault(sample or cells[sample_at], set())
            effects = "" if effect_at is None else cells[effect_at].lower().replace("_variant", "")
            if _SILENT.issuperset(effects.replace("&", ";").split(";")) or is_missing(cells[gene_at]):
                self.n_silent += 1
            else:
                mutated.add(cells[gene_at])

    def store(self, name: str, origin: str, found: Found) -> None:
        """Add the samples x genes matrix of 0 and 1 to `found`."""
        genes = {gene: at for at, gene in enumerate(sorted(set().union(*self.genes.values())))}
        if not genes:
            raise InputError(f"{origin} lists no mutation that changes a protein. Leave it out.")
        limits.require_shape(origin, len(self.genes), len(genes))
        values = np.zeros((len(self.genes), len(genes)), dtype=np.float32)
        for row, mutated in zip(values, self.genes.values(), strict=True):
            row[[genes[gene] for gene in mutated]] = 1
        found.matrices.append(
            Matrix(name, origin, values, [*self.genes], [*genes], patients="rows", absent_is_zero=True)
        )
        found.notices.append(
            Notice(
                f"{name}: a gene is 1 where it has a mutation that changes the protein, and 0 otherwise; "
                f"{self.n_silent} silent or non-coding mutations are not counted."
            )
        )

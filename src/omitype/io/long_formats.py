"""Tables with a row per event or measurement: MAF mutations, and long-format values."""

from array import array
from collections.abc import Iterable

import numpy as np

from omitype.clinical.cells import is_missing, plain_name
from omitype.core.errors import InputError
from omitype.core.notices import Notice
from omitype.io import limits, names
from omitype.io.numbers import to_number
from omitype.io.sheet import Sheet
from omitype.io.tables import Found, Matrix

# MAF's Variant_Classification, and Sequence Ontology terms without "_variant", for changes that spare the protein.
_SILENT = frozenset(
    {"silent", "intron", "3'utr", "5'utr", "3'flank", "5'flank", "igr", "rna", "lincrna", "splice_region"}
    | {"targeted_region", "synonymous", "3_prime_utr", "5_prime_utr", "upstream_gene", "downstream_gene"}
    | {"intergenic", "non_coding_transcript_exon", "non_coding_transcript", "stop_retained"}
)
_VALUE_HEADERS = ("value", "expression", "count", "counts", "abundance", "intensity", "beta", "tpm", "fpkm")


def mutation_columns(sheet: Sheet) -> tuple[int, int, int | None] | None:
    """Positions of sample, gene and effect in a MAF or in one of Xena's mutation lists."""
    effect = sheet.position("Variant_Classification", "effect")
    gene, sample = sheet.position("Hugo_Symbol", "gene"), sheet.position("Tumor_Sample_Barcode")
    if sample is None and effect is not None:
        sample = sheet.position("sample", "Sample_ID")
    return None if sample is None or gene is None else (sample, gene, effect)


class Mutations:
    """The mutated genes of each sequenced sample, from one or many MAF files."""

    def __init__(self, sequenced: Iterable[str] = ()) -> None:
        self.genes: dict[str, set[str]] = {sample: set() for sample in sequenced}
        self.n_silent = 0

    def add(self, sheet: Sheet, columns: tuple[int, int, int | None], sample: str | None = None) -> None:
        """Take in one file. `sample` replaces the IDs of a file that is known to hold just that sample."""
        sample_at, gene_at, effect_at = columns
        listed = [line.partition(":")[2] for line in sheet.comments if line.startswith("#sequenced_samples:")]
        for sequenced in [sample] if sample else " ".join(listed).split():
            self.genes.setdefault(sequenced, set())
        for number, line in sheet.lines():
            cells = sheet.cells(number, line, pad=True)
            if not (sample or cells[sample_at]):
                raise InputError(f"{sheet.origin}, line {number}: the sample is missing. The file may be cut short.")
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


def long_columns(sheet: Sheet) -> tuple[int, int, int] | None:
    """Positions of sample, feature and value, if the sheet has a row for each measurement."""
    header = sheet.header[:20]
    sample = next((at for at, name in enumerate(header) if names.is_sample_header(name)), None)
    feature = next((at for at, name in enumerate(header) if names.is_feature_header(name)), None)
    value = next((at for at, name in enumerate(header) if plain_name(name) in _VALUE_HEADERS), None)
    return None if sample is None or feature is None or value is None else (sample, feature, value)


def read_long(sheet: Sheet, name: str, columns: tuple[int, int, int]) -> Matrix:
    """Spread the rows into a matrix. A pair of sample and feature without a row is missing."""
    sample_at, feature_at, value_at = columns
    spare_at = sheet.position("Entrez_Gene_Id")
    samples: dict[str, int] = {}
    features: dict[tuple[str, str], int] = {}
    rows, positions, numbers = array("i"), array("i"), array("d")
    for number, line in sheet.lines():
        cells = sheet.cells(number, line, pad=True)
        try:
            numbers.append(
                to_number(cells[value_at], "decimal" if sheet.delimiter == ";" and "," in cells[value_at] else None)
            )
        except ValueError:
            raise InputError(
                f"{sheet.origin}, line {number}, column {sheet.header[value_at]}: '{cells[value_at][:60]}' is not a "
                "plain number. Leave the cell empty if it was not measured."
            ) from None
        rows.append(samples.setdefault(cells[sample_at], len(samples)))
        feature = (cells[feature_at], "" if spare_at is None else cells[spare_at])
        positions.append(features.setdefault(feature, len(features)))
    limits.require_shape(sheet.origin, len(samples), len(features))
    labels = [spare if spare and is_missing(symbol) else symbol for symbol, spare in features]
    values = np.full((len(samples), len(features)), np.nan, dtype=np.float32)
    with np.errstate(over="ignore"):
        given = np.asarray(numbers, dtype=np.float32)
    place = np.asarray(rows, dtype=np.intp), np.asarray(positions, dtype=np.intp)
    values[place] = given
    if len(clashes := np.flatnonzero((values[place] != given) & ~np.isnan(given))):
        sample, label = [*samples][rows[clashes[0]]], labels[positions[clashes[0]]]
        raise InputError(f"{sheet.origin}: sample '{sample}' has two different values of '{label}'. Keep one.")
    return Matrix(name, sheet.origin, values, [*samples], labels, patients="rows")

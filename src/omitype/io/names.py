"""What the names of files, columns and rows say about them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from omitype.clinical.cells import plain_name
from omitype.clinical.survival_columns import find_survival
from omitype.cohort.intake.names import CLINICAL_HINT, CLINICAL_TABLE, NUMBERED_FEATURE, PROBE
from omitype.cohort.intake.names import is_clinical as is_clinical_column
from omitype.core import genes

TCGA_BARCODE = re.compile(
    r"tcga[-._](?P<site>[0-9a-z]{2})[-._](?P<person>[0-9a-z]{4})(?:[-._](?P<type>\d\d)(?!\d).*)?", re.IGNORECASE
)
_ACCESSION = re.compile(r"(?:GSM|[SED]R[RSX]|SAMN|EGA[NF])\d{4,}|(?:C3[LN]|MB|ACH|TARGET|GTEX)[-.]\w.*", re.IGNORECASE)
_SAMPLE_HEADER = re.compile(
    r"(?:bcr |tumou?r )?(?:samples?|patients?|cases?|subjects?|participant|individual|donor|specimen|barcode)"
    r"(?: ?(?:ids?|names?|barcode|identifier|code|no|nr|num|number|submitter id))?|submitter id|geo accession|pid"
)
_FEATURE_HEADER = re.compile(
    r"(?:hugo |hgnc |entrez |ensembl )?(?:genes?|symbol|probes?|probe ?set|features?|mi ?rna|transcript|protein|peptide"
    r"|cp ?g|metabolite|ensembl|entrez|locus|ilmn|target|m ?z)(?: ?(?:ids?|names?|symbols?|target))?"
    r"|id ref|attrib name|(?:hybridization|composite element|sample) ref"
)
_NEUTRAL_HEADER = re.compile(r"|ids?|names?|identifier|index|idx|x|no|n|row ?(?:names?|id)?|unnamed 0|.* id")
_FEATURE_ANNOTATION = re.compile(
    r"description|chr(?:om(?:osome)?)?|start|end|stop|strand|(?:gene )?length|pos(?:ition)?|cytoband|band"
    r"|mass|rt|retention time|genomic coordinate|gene (?:bio)?type|biotype|gweight|uniprot|accession"
    r"|id|.* id|index|identifier|unnamed 0"
    r"|base mean|ave expr|log2? ?(?:fc|fold change)|(?:adj )?[pq] ?val(?:ue)?|padj|fdr"
)
_ROW_NUMBER_HEADER = re.compile(r"|index|x|unnamed 0")
# Stand-ins for real names: a word settles its axis, a letter only together with the other axis.
_NUMBERED_SAMPLE = re.compile(r"(?:(?P<word>sample|patient|case|subject|donor|tumou?r)|pt?|s)[-_. ]?\d+", re.IGNORECASE)
_SUMMARY = re.compile(r"(?i:(?:grand )?total|sum|mean|average)|__\w+|N_(?:unmapped|multimapping|noFeature|ambiguous)")
# An omics can be called all_samples too, so these need the table's columns to agree.
_PERHAPS_CLINICAL_FILE = re.compile(r"\b(?:subtypes?|clusters?|class(?:es)?|groups?|patients|samples|annotations?)\b")
_OMICS_FILE = re.compile(
    r"rna|\bexpr?\b|expression|meth|\bcn[av]\b|copy number|gistic|prot|rppa|\bmut|counts|tpm|fpkm|rsem|metabol|omics"
    r"|lipid|atac|seq|\bgenes?\b|beta"
)
# No clinical table is wider than this unless its name or its text gives it away.
_WIDEST_CLINICAL = 300
_FEW_COLUMNS = 5
_NAMES_JUDGED = 1000
CLEAR_LIKENESS = 0.4
# Annotation columns that hold numbers, such as Entrez IDs, stand at the edges.
EDGE_COLUMNS = 30


def is_sample_header(name: str) -> bool:
    """Whether a header such as `sample` or `PATIENT_ID` stands over sample IDs."""
    return _SAMPLE_HEADER.fullmatch(plain_name(name)) is not None


def is_feature_header(name: str) -> bool:
    """Whether a header such as `Hugo_Symbol` stands over feature names."""
    return _FEATURE_HEADER.fullmatch(plain_name(name)) is not None


def is_id_header(name: str) -> bool:
    """Whether a header, a blank one too, can stand over IDs of any kind."""
    return is_sample_header(name) or is_feature_header(name) or _NEUTRAL_HEADER.fullmatch(plain_name(name)) is not None


def is_annotation_header(name: str) -> bool:
    """Whether a column describes its rows, even if with numbers, as `Entrez_Gene_Id` and `Start` do."""
    return is_sample_header(name) or is_feature_header(name) or bool(_FEATURE_ANNOTATION.fullmatch(plain_name(name)))


def is_summary(name: str) -> bool:
    """Whether a row or column is a spreadsheet's total, or an aligner's tally of unassigned reads."""
    return _SUMMARY.fullmatch(name) is not None


def feature_likeness(labels: Sequence[str]) -> float:
    """The share of labels that name genes, probes or miRNAs, less the share that are sample barcodes."""
    judged = list(labels[:: max(1, len(labels) // _NAMES_JUDGED)])
    barcodes = sum(bool(TCGA_BARCODE.fullmatch(name) or _ACCESSION.fullmatch(name)) for name in judged)
    features = sum(bool(PROBE.match(name)) for name in judged)
    if barcodes + features < len(judged) / 2:
        # Patients called C2, F10 or 4313 are not those genes, so short codes and old aliases do not count.
        words = [name.partition("|")[0].upper() for name in judged if not re.fullmatch(r"\D{0,2}\d+", name)]
        features = max(features, int((genes.symbols(pd.Index(words)) == words).sum()) if words else 0)
    return (features - barcodes) / max(1, len(judged))


def are_patients_by_features(rows: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether numbered names, such as P001 down the side and g1 along the top, put the patients in rows."""
    strength = 0
    for form, labels in ((_NUMBERED_SAMPLE, rows), (NUMBERED_FEATURE, columns)):
        matches = [match for name in labels[:_NAMES_JUDGED] if (match := form.fullmatch(name))]
        if 2 * len(matches) > len(labels[:_NAMES_JUDGED]):
            strength += 2 if all(match["word"] for match in matches) else 1
    return strength >= 2


def are_row_numbers(header: str, cells: Sequence[str]) -> bool:
    """Whether a column is what pandas and R number rows with, even after rows were dropped or sorted."""
    if not (cells and _ROW_NUMBER_HEADER.fullmatch(plain_name(header))):
        return False
    is_counts = all(cell.isdecimal() and len(cell) < 8 and cell == str(int(cell)) for cell in cells)
    return is_counts and min(map(int, cells)) <= len(cells) and max(map(int, cells)) < 10 * len(cells)


def better_ids(corner: str, labels: Sequence[str], notes: Mapping[str, Sequence[str]]) -> str | None:
    """The annotation column that holds the IDs, where the rows' `labels` only number them."""
    if is_sample_header(corner) or is_feature_header(corner) or not all(map(str.isdecimal, labels)):
        return None
    named = [header for header in notes if is_sample_header(header)]
    is_unnamed, is_count = are_row_numbers(corner, labels), _count_rows(labels)
    if is_count:
        named += filter(is_feature_header, notes)
    if is_unnamed or is_count:
        # A named count, such as "id", yields to words but not to other numbers.
        distinct = [
            header
            for header, cells in notes.items()
            if len(set(cells)) == len(cells)
            and (is_unnamed or not all(map(str.isdecimal, cells)))
            and not clinical_columns([header])
        ]
        named += sorted(distinct, key=lambda header: (are_row_numbers(header, notes[header]), not is_id_header(header)))
    return named[0] if named else None


def _count_rows(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(start + at) for at in range(len(cells))] for start in (0, 1))


def are_features(labels: Sequence[str]) -> bool:
    """Whether the labels are plainly those of genes, probes or miRNAs."""
    return feature_likeness(labels) >= CLEAR_LIKENESS


def clinical_columns(labels: Sequence[str]) -> list[str]:
    """The labels that name outcomes, known classes or facts about the patient."""
    hinted = [name for name in labels if not name[-3:].isdigit() and CLINICAL_HINT.search(name.lower())]
    paired = {column for endpoint in find_survival(hinted) for column in endpoint.used}
    return [name for name in hinted if name in paired or is_clinical_column(plain_name(name))]


def is_named_clinical(name: str, n_variables: int) -> bool:
    """Whether a table's name alone makes it clinical. "mrna_labels" is, unless it is as wide as an omics."""
    return not _is_named_omics(name, n_variables) and CLINICAL_TABLE.search(plain_name(name)) is not None


def is_clinical(name: str, variables: Sequence[str]) -> bool:
    """Whether a table of this name and these variables is clinical as a whole.

    An omics that merely carries a few clinical columns is not; those columns are split off later.
    """
    if is_named_clinical(name, len(variables)) or list(variables) in (["x"], ["0"]):  # R's and pandas' bare vector
        return True
    if _is_named_omics(name, len(variables)) or len(variables) > _WIDEST_CLINICAL:
        return False
    hinted = _PERHAPS_CLINICAL_FILE.search(plain_name(name)) or set(map(plain_name, clinical_columns(variables))) - {
        "bmi"
    }
    return bool(hinted) and not are_features(variables) and not _are_numbered(variables)


def _are_numbered(variables: Sequence[str]) -> bool:
    """Whether nearly all are one series, such as g1, g2, ..., as no clinical table's are."""
    stems = Counter(name.rstrip("0123456789") for name in variables if name[-1:].isdigit())
    return max(stems.values(), default=0) >= max(2 * _FEW_COLUMNS, 0.75 * len(variables))


def _is_named_omics(name: str, n_variables: int) -> bool:
    return n_variables > _FEW_COLUMNS and _OMICS_FILE.search(plain_name(name).replace("linkedomics", "")) is not None

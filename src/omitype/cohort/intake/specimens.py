"""What a clinical table says of its samples: whose each is, and whether it is a tumour."""

import re
from collections.abc import Collection, Mapping
from enum import IntEnum

import numpy as np
import pandas as pd

from omitype.cohort.intake.names import is_clinical, words
from omitype.core.notices import Notice, examples


class Tissue(IntEnum):
    """Kinds of sample, from the most wanted to the one that is never used."""

    PRIMARY = 0
    RECURRENT = 1
    METASTATIC = 2
    OTHER = 3
    NORMAL = 4


_TUMOUR = r"tumou?r|cancer|malignan|neoplas|[a-z]{2}omas?\b|leuka?emi"
_SURELY_NORMAL = re.compile(
    rf"\b(?:(?:non|para|peri) ?(?:{_TUMOUR})|adj(?:acent)?\b|nat\b|(?:tissue|derived|matched) normal|normal tissue)"
)
_NORMAL = re.compile(r"\b(?:normal(?! ?(?:like|breast like|karyo|cyto))|healthy|controls?|germline|uninvolved)\b")
_TUMOURS = {
    Tissue.RECURRENT: re.compile("recur|relaps"),
    Tissue.METASTATIC: re.compile(r"(?<!non )metasta|^mets?$"),
    Tissue.PRIMARY: re.compile(f"{_TUMOUR}|primary"),
}
_LETTERS = {"t": Tissue.PRIMARY, "tp": Tissue.PRIMARY, "tr": Tissue.RECURRENT, "tm": Tissue.METASTATIC}
_LETTERS |= dict.fromkeys(("n", "nt", "nb"), Tissue.NORMAL)
_ANSWERS = {"1": True, "true": True, "yes": True, "y": True, "0": False, "false": False, "no": False, "n": False}
_TISSUE_HEADER = re.compile(r"(?:\w+ )?(?:sample|specimen|tissue) ?(?:type|class|kind|source|status)|tissue(?: ch1)?")
_FLAG_HEADER = re.compile(r"(?:is ?)?(?:(?P<normal>(?:adjacent )?normal)|tumou?r)(?: tissue| sample)?")
# Known classes must not shape the cohort, and the rest describe something other than the sample.
_OTHER_HEADER = re.compile(
    r"subtype|pam50|truth|event|outcome|relaps|recur|progress|margin|node|histor|family|scan|match|contralateral"
)
_PERSON = r"(?:patient|case|subject|subj|donor|participant|individual|person)"
_PATIENT_HEADER = re.compile(
    rf"(?:(?:\w+ )?(?:{_PERSON}s?|pat|pt) ?"
    r"(?P<id>(?:submitter )?id|identifier|uuid|barcode|code|name|no|nr|num|number)"
    rf"|{_PERSON}|pid|mrn)(?: ch1)?"
)
_BATCH_HEADER = re.compile(
    r"batch|plate|chip|slide|sentrix|array|plex|tmt|pool|run|lane|flow ?cell|librar|well|site|cent[er]{2}|hospital"
    r"|institut|family|date|day|time|month|year|age\b|surv|subtype|clust"
)
_BLANK = re.compile(r"\W*(?:n\W?a|nan|null|none|unknown|missing|not[ _]\w+)?\W*", re.IGNORECASE)
_FEWEST_PATIENTS = 5
# Where only the values speak, larger groups could be batches.
_MOST_SAMPLES_EACH = 5
_COMPARED_FEATURES = 1000


def tissue_of(text: str) -> Tissue | None:
    """The kind of sample that a phrase such as "Solid Tissue Normal" names, if any."""
    text = words(text)
    if _SURELY_NORMAL.search(text) or (_NORMAL.search(text) and not re.search(_TUMOUR, text)):
        return Tissue.NORMAL
    return next((tissue for tissue, form in _TUMOURS.items() if form.search(text)), None)


def as_text(column: pd.Series) -> pd.Series:
    """The cells that are not blank, as trimmed text."""
    text = column.dropna().map(lambda cell: str(cell).strip().removesuffix(".0")).astype(object)
    return text[np.array([not _BLANK.fullmatch(cell) for cell in text], dtype=bool)]


def find_tissues(table: pd.DataFrame, outcomes: Collection[str], notices: list[Notice]) -> pd.Series:
    """Each row's `Tissue`, from every column that tells tumours from normal tissue. Unmarked rows are primary."""
    tissues = np.zeros(len(table), dtype=int)
    doubts = {}
    for name, column in table.reset_index(drop=True).items():
        header = words(name)
        if name in outcomes or _OTHER_HEADER.search(header) or not 0 < column.nunique() <= 30:
            continue
        cells = as_text(column)
        kinds, doubtful = _read_tissues(header, sorted(set(cells)))
        tissues[cells.index] = np.maximum(tissues[cells.index], [kinds.get(cell, 0) for cell in cells])
        if doubtful:
            doubts[str(name)] = cells
    for name, cells in sorted(doubts.items()):
        normal = cells[[tissue_of(cell) == Tissue.NORMAL for cell in cells] & (tissues[cells.index] != Tissue.NORMAL)]
        if len(normal):
            unknown = sorted(cell for cell in set(cells) if tissue_of(cell) is None)
            message = (
                f"'{name}' calls {len(normal)} samples '{normal.min()}', but is not a plain list of tumour and normal "
                f"tissue: it also has {examples(unknown)}. All are kept. To leave normal tissue out, add a column "
                "sample_type that says 'tumour' or 'normal'."
            )
            notices.append(Notice(message, "caution"))
    return pd.Series(tissues, table.index)


def _read_tissues(header: str, cells: list[str]) -> tuple[dict[str, Tissue], bool]:
    """What a column's distinct cells mean, and whether it may mark normal tissue in a way that is not certain."""
    if (flag := _FLAG_HEADER.fullmatch(header)) and {_ANSWERS.get(cell.lower()) for cell in cells} == {True, False}:
        return {cell: Tissue.NORMAL for cell in cells if _ANSWERS[cell.lower()] == bool(flag["normal"])}, False
    if len(cells) > 1 and all(cell.lower() in _LETTERS for cell in cells):
        letters = {cell: _LETTERS[cell.lower()] for cell in cells}
        return letters if Tissue.PRIMARY in letters.values() else {}, False
    is_about_tissue = _TISSUE_HEADER.fullmatch(header) is not None
    kinds = {cell: kind for cell in cells if (kind := tissue_of(cell)) is not None}
    if not (is_about_tissue or Tissue.PRIMARY in kinds.values()):
        return {}, False
    # Under such a header, a lone other word or an acronym such as HCC is the tumour.
    unknown = [cell for cell in cells if cell not in kinds and not (is_about_tissue and cell.isupper())]
    if not unknown or (is_about_tissue and len(cells) == 2):
        is_kinds = (
            is_about_tissue
            or Tissue.NORMAL in kinds.values()
            or any(words(cell).startswith("primary") for cell in cells)
        )
        return kinds if is_kinds else {}, False
    # Among other classes, "Normal" alone may be one more class of tumour.
    sure = {cell: kind for cell, kind in kinds.items() if kind != Tissue.NORMAL or _SURELY_NORMAL.search(words(cell))}
    return sure if is_about_tissue or Tissue.NORMAL in sure.values() else {}, is_about_tissue


def find_patients(
    table: pd.DataFrame, outcomes: Collection[str], views: Mapping[str, pd.DataFrame]
) -> tuple[str, pd.Series] | None:
    """The column that gives several samples to one patient, if any does, and its cells.

    It is known by its header; failing that, by small groups whose name starts their samples' IDs, or whose samples
    are each other's nearest in `views`.
    """
    named, others = [], []
    for name in sorted(set(table.columns).difference(outcomes)):
        match = _PATIENT_HEADER.fullmatch(words(name))
        cells = as_text(table[name])
        n_patients = cells.nunique()
        if match and n_patients >= max(1 if match["id"] else _FEWEST_PATIENTS, len(cells) / 20):
            named.append((-len(cells), n_patients, name))
        elif max(_FEWEST_PATIENTS, len(table) / _MOST_SAMPLES_EACH) <= n_patients < len(cells):
            others += [] if _BATCH_HEADER.search(words(name)) or is_clinical(name) else [name]
    # A patient's column without repeats settles that each has one sample.
    for _, n_patients, name in sorted(named):
        cells = as_text(table[name])
        return (name, cells) if n_patients < cells.index.nunique() else None
    for name in others:
        cells = as_text(table[name])
        if cells.index.is_unique and (_start_the_ids(cells) or any(_pair_up(cells, view) for view in views.values())):
            return name, cells
    return None


def _start_the_ids(cells: pd.Series) -> bool:
    """As P01 does P01_T1 and P01b, but not P012."""
    return all(re.search(r"\d", cell) and re.match(rf"{re.escape(cell)}(?!\d)", str(at)) for at, cell in cells.items())


def _pair_up(cells: pd.Series, view: pd.DataFrame) -> bool:
    """Whether, for nearly every sample that shares its cell, the most similar sample is one of those."""
    cells = cells[cells.index.isin(view.index)].sort_index()
    shares = cells.duplicated(keep=False).to_numpy()
    # A few small groups of like samples can be subtypes, and IDs are neither plain words nor decimals.
    if cells[shares].nunique() < 2 * _FEWEST_PATIENTS or cells.str.fullmatch(r"\D+|-?\d*\.\d+").any():
        return False
    features = view.columns.sort_values()[:: max(1, view.shape[1] // _COMPARED_FEATURES)]
    ranks = view[features].loc[cells.index].rank(pct=True).fillna(0.5).to_numpy(np.float32) - 0.5
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    judged = np.flatnonzero(shares)[:200]
    likeness = ranks[judged] @ ranks.T
    likeness[np.arange(len(judged)), judged] = -np.inf
    return bool((cells.to_numpy()[likeness.argmax(axis=1)] == cells.to_numpy()[judged]).mean() >= 0.8)


def with_shared_facts(table: pd.DataFrame, patients: pd.Series) -> pd.DataFrame:
    """Fill a sample's blanks from the patient's other rows, in columns on which no patient's rows disagree."""
    groups = table.groupby(patients.to_numpy(), dropna=False)
    filled, constant = table.copy(), groups.nunique().max() <= 1
    for name in table.columns[constant.to_numpy() & table.isna().any().to_numpy()]:
        filled[name] = groups[name].transform("first")
    return filled

"""A cBioPortal study folder: which of its files are data, and which samples belong to which patient."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import pandas as pd

from omitype.core.notices import Notice
from omitype.io.sources import Source
from omitype.io.tables import Found, Specimen
from omitype.io.text import text_lines

_OMICS = ("COPY_NUMBER_ALTERATION", "MRNA_EXPRESSION", "METHYLATION", "PROTEIN_LEVEL", "MUTATION_EXTENDED")


def select_study_files(sources: Sequence[Source], found: Found) -> list[Source]:
    """The sources without a study's meta files, and without the data that those mark as unfit to cluster."""
    metas = {source: _fields(source.path) for source in sources if source.path.match("meta_*.txt")}
    metas = {source: meta for source, meta in metas.items() if "cancer_study_identifier" in meta}
    by_path = {source.path: source for source in sources}
    described = {
        by_path[path]: meta
        for source, meta in metas.items()
        if (path := source.path.parent / meta.get("data_filename", "")) in by_path
    }
    causes = dict.fromkeys(metas, "describes a cBioPortal study")
    profiles = {}
    for source, meta in described.items():
        kind, datatype = meta.get("genetic_alteration_type", ""), meta.get("datatype", "")
        if kind == "GENERIC_ASSAY":
            kind = meta.get("generic_assay_type", "")
        is_mirna = "mirna" in meta.get("stable_id", "")  # filed under mRNA expression
        if "_normal_samples" in source.name and "zscores" not in source.name:
            causes[source] = "holds normal tissue"
        elif kind in _OMICS and datatype != "SEG":
            profiles[source] = "miRNA" if is_mirna else kind
        elif not datatype.endswith("_ATTRIBUTES"):
            causes[source] = "is not one of the study's omics matrices"
    z_scores = {source for source in profiles if described[source].get("datatype") == "Z-SCORE"}
    for source in sorted(z_scores, key=lambda source: source.origin, reverse=True):
        if Counter(profiles.values())[profiles[source]] > 1:
            causes[source] = "repeats another file as z-scores"
            del profiles[source]
    for kind, count in sorted(Counter(profiles.values()).items()):
        if count > 1:
            twins = " and ".join(source.name for source in profiles if profiles[source] == kind)
            message = f"{twins} are one kind of omics, so it weighs {count} times. To use one, name the files."
            found.notices.append(Notice(message, "caution"))
    found.ignored |= {source.origin: Notice(cause) for source, cause in causes.items()}
    return [source for source in sources if source not in causes]


def sequenced_samples(maf: Source) -> list[str]:
    """The samples that the study sequenced, which includes those in which no mutation was found."""
    path = maf.path.parent / "case_lists" / "cases_sequenced.txt"
    return _fields(path).get("case_list_ids", "").split() if maf.path.name.startswith("data_mutations") else []


def specimens(cells: pd.DataFrame) -> dict[str, Specimen]:
    """Each sample's patient and kind, if this is a study's sample table."""
    if not ({"SAMPLE_ID", "PATIENT_ID"} <= set(cells.columns) and cells.columns.is_unique):
        return {}
    kinds = cells["SAMPLE_TYPE"] if "SAMPLE_TYPE" in cells else [""] * len(cells)
    rows = zip(cells["SAMPLE_ID"], cells["PATIENT_ID"], kinds, strict=True)
    return {sample: Specimen(patient, kind) for sample, patient, kind in rows if sample and patient}


def _fields(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    with closing(text_lines(Source.given(path))) as lines:
        pairs = [line.partition(":") for _, line in islice(lines, 50)]
    return {key.strip(): value.strip() for key, _, value in pairs}

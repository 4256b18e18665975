"""One tumour for each patient, where the clinical table says which samples are whose and which are normal."""

from collections.abc import Collection, Mapping

import pandas as pd

from omitype.cohort.intake.specimens import Tissue, find_patients, find_tissues, with_shared_facts
from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples

NORMAL = "samples of normal tissue or controls are left out"
FURTHER = "further samples of a patient are left out; the primary tumour, then the most complete, is kept"


def one_tumour_each(
    views: Mapping[str, pd.DataFrame],
    clinical: pd.DataFrame,
    outcomes: Collection[str],
    all_tumours: bool,
    notices: list[Notice],
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The omics and the clinical table without normal tissue and without a patient's further samples."""
    tissues = find_tissues(clinical, outcomes, notices)
    normal = clinical.index[(tissues == Tissue.NORMAL) & (not all_tumours)]
    views = {name: _without(name, view, normal, NORMAL, notices) for name, view in views.items()}
    if (found := find_patients(clinical, outcomes, views)) is None:
        return views, clinical.drop(index=normal)
    column, cells = found
    samples = pd.Index(sorted(set(clinical.index).union(*(view.index for view in views.values()))))
    # The column's name keeps patient 7 apart from a sample 7 that has no patient.
    patients = (f"{column} " + cells).reindex(samples).fillna(samples.to_series())
    clinical = with_shared_facts(clinical, patients[clinical.index])
    notices.append(Notice(f"'{column}' says which samples are one patient's. Each patient counts once."))
    for name, view in views.items():
        merit = {"tissue": tissues.reindex(view.index, fill_value=0), "gaps": view.isna().sum(axis="columns")}
        ranked = pd.DataFrame(merit | {"id": view.index.str.upper()}).sort_values(["tissue", "gaps", "id"]).index
        views[name] = _without(name, view, ranked[patients[ranked].duplicated()], FURTHER, notices)
    used = pd.Index(sorted(set().union(*(view.index for view in views.values()))))
    clinical = clinical[clinical.index.isin(used) | ~patients[clinical.index].isin(patients[used]).to_numpy()]
    if patients[used].is_unique:
        return views, clinical
    # The omics hold different samples of one patient, so only the patient's ID can join them.
    ids = cells.reindex(samples).fillna(samples.to_series())
    if ids.nunique() < patients.nunique():
        ids = patients
    rows = clinical.groupby(ids[clinical.index].to_numpy())
    views = {name: view.set_axis(pd.Index(ids[view.index], name="sample")).sort_index() for name, view in views.items()}
    return views, rows.first().where(rows.nunique() <= 1)


def _without(name: str, view: pd.DataFrame, samples: pd.Index, reason: str, notices: list[Notice]) -> pd.DataFrame:
    left_out = view.index[view.index.isin(samples)]
    if len(left_out) == len(view):
        raise InputError(f"{name} has no tumour samples, only {examples(left_out)}. Leave it out.")
    if not len(left_out):
        return view
    notices.append(Notice(f"{name}: {len(left_out)} {reason} ({examples(left_out)})."))
    return view.drop(index=left_out)

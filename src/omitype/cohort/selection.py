"""The ways in which users name some patients or omics of a cohort."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

import pandas as pd

from omitype.core.errors import InputError
from omitype.core.notices import examples


def patients_named(given: Iterable[str] | Iterable[bool], samples: pd.Index) -> pd.Index:
    """Those of `samples` that are listed, or for which a mask is true. A mask that is a Series goes by its index."""
    values = given if isinstance(given, pd.Series) else pd.Series([given] if isinstance(given, str) else list(given))
    if pd.api.types.infer_dtype(values) != "boolean":
        wanted = pd.Index(values).astype(str)
    elif isinstance(given, pd.Series):
        wanted = given.index[given.astype("boolean").fillna(False).to_numpy(bool)].astype(str)
    elif len(values) == len(samples):
        wanted = samples[values.astype("boolean").fillna(False).to_numpy(bool)]
    else:
        raise InputError(
            f"The mask has {len(values)} values for {len(samples)} patients. Give one for each of `samples`, or a "
            "Series indexed by sample ID."
        )
    if not samples.isin(wanted).any():
        reason = f"it has {examples(wanted)} where the cohort has {examples(samples)}" if len(wanted) else "it is empty"
        raise InputError(f"The selection holds no patient of the cohort: {reason}.")
    return samples[samples.isin(wanted)]


def omics_named(given: Iterable[str], known: Collection[str]) -> list[str]:
    """The cohort's own spellings of these omics, which may differ in letter case."""
    folded, found = {name.casefold(): name for name in known}, set()
    for name in [given] if isinstance(given, str) else map(str, given):
        if name not in known and name.casefold() not in folded:
            near = get_close_matches(name.casefold(), folded, n=1)
            advice = f" Did you mean '{folded[near[0]]}'?" if near else ""
            raise InputError(f"There is no omics '{name}' among {', '.join(known)}.{advice}")
        found.add(name if name in known else folded[name.casefold()])
    return sorted(found)

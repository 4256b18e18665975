"""Subtype labels, from any tool, in the one form that the analyses take."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd


def as_groups(labels: pd.Series) -> pd.Series:
    """Labels as categorical text in natural order, sorted by sample, without the patients who have none."""
    known = labels.dropna()
    text = as_text(known)
    text.index = known.index.astype(str).rename("sample")
    text = text[text != ""].sort_index()
    return text.astype(pd.CategoricalDtype(natural_order(text.unique()))).rename("subtype")


def as_text(values: pd.Series) -> pd.Series:
    """Values as trimmed text; a whole number that a gap in its column made a float loses its ".0"."""

    def spelled(value: object) -> str:
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()

    return pd.Series([spelled(value) for value in values], index=values.index, dtype=object)


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted so that S2 comes before S10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"(\d{1,18})", name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return sorted(names, key=key)


def restricted(groups: pd.Series, samples: pd.Index) -> pd.Series:
    """The groups of those of `samples` that have one, without any group that is left empty."""
    return groups[groups.index.isin(samples)].cat.remove_unused_categories()


def codes(groups: pd.Series) -> np.ndarray:
    return groups.cat.codes.to_numpy(dtype=np.intp)


def patient_table(groups: pd.Series, values: pd.DataFrame) -> pd.DataFrame:
    """`values` with `sample` and `subtype` as its first columns, and a plain index."""
    first = pd.DataFrame({"sample": values.index, "subtype": groups.loc[values.index].to_numpy(dtype=object)})
    return pd.concat([first, values.reset_index(drop=True)], axis="columns")

"""The patients, omics and features that --where, --use and --features choose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from omitype.clinical.conditions import meets
from omitype.clinical.options import possible_columns
from omitype.cohort import Cohort
from omitype.cohort.selection import omics_named
from omitype.core.errors import InputError
from omitype.core.notices import Notice, examples
from omitype.io.lists import HEADER, read_names
from omitype.methods.description import in_words
from omitype.model.matching import match_features
from omitype.settings.values import Settings


@dataclass(frozen=True)
class Choice:
    """What was chosen.

    Attributes
    ----------
    features
        By omics, the listed features, as the omics spells them. The cohort keeps the others too, since they tell
        the sequencing depth and may be markers.
    left_out
        The patients of the input who were not chosen.
    sentences
        The same in words, for the report.
    """

    features: Mapping[str, tuple[str, ...]]
    left_out: pd.Index
    sentences: list[str]


def choose(whole: Cohort, settings: Settings) -> tuple[Cohort, Choice]:
    """The chosen part of a cohort, whose notices then say what was left out."""
    if not (settings.where or settings.use or settings.features):
        return whole, Choice({}, whole.samples[:0], [])
    used = used_omics(whole, settings.use)
    if unused := [name for name in omics_named(settings.features, whole.views) if name not in used]:
        raise InputError(f"--features has a list for {in_words(unused)}, which --use leaves out. Drop one of the two.")
    wanted, sentences = _patients(whole, settings)
    has_omics = whole.presence[used].any(axis="columns")
    if not (wanted & has_omics).any():
        raise InputError(f"None of the patients that --where chooses has {in_words(used)}. Widen --where or --use.")
    cohort = whole.subset(wanted, used)
    if len(used) < len(whole.views):
        lost = int((wanted & ~has_omics).sum())
        cost = f", which left out {lost:,} of {wanted.sum():,} patients" if lost else ""
        sentences.append(f"Of the {len(whole.views)} omics, the choice was {in_words(used)}{cost}.")
    features, said, notices = listed_features(cohort, settings.features)
    if empty := [name for name in used if name not in cohort.views]:
        notices.append(Notice(f"None of the chosen patients has {in_words(empty)}.", "caution"))
    cohort.notices += [*map(Notice, sentences + said), *notices]
    return cohort, Choice(features, whole.samples.difference(cohort.samples), sentences + said)


def used_omics(cohort: Cohort, use: Sequence[str]) -> list[str]:
    """The omics that --use names; all, without it."""
    names = [part.strip() for text in use for part in ([text] if text in cohort.views else text.split(","))]
    if use and not any(names):
        raise InputError(f"--use names no omics. There are: {', '.join(cohort.views)}.")
    return omics_named(filter(None, names), cohort.views) if use else list(cohort.views)


def listed_features(
    cohort: Cohort, lists: Mapping[str, Path | Sequence[str]]
) -> tuple[dict[str, tuple[str, ...]], list[str], list[Notice]]:
    """By omics, the features that are on its list under any of their names; a sentence on each; and notices."""
    features, sentences, notices = {}, [], []
    for key, given in lists.items():
        (name,) = omics_named([key], cohort.views)
        columns = cohort.views[name].columns
        names = pd.Index(read_names(given) if isinstance(given, Path) else list(given), dtype=object).unique()
        positions = match_features(names, columns) if len(names) else np.array([], dtype=int)
        if len(names) and positions[0] < 0 and HEADER.fullmatch(names[0]):
            names, positions = names[1:], positions[1:]
        if (positions < 0).all():
            raise InputError(
                f"--features: the list for {name} has {examples(names) or 'no names'}, where {name} has "
                f"{examples(columns)}. List its features, one on each line."
            )
        features[name] = tuple(sorted(columns[positions[positions >= 0]]))
        sentences.append(
            f"In {name}, the choice was the {len(features[name]):,} of {len(columns):,} features that were on a "
            f"supplied list of {len(names):,}."
        )
        if len(absent := names[positions < 0]):
            message = f"{name} lacks {len(absent):,} of the {len(names):,} listed features ({examples(absent)})."
            notices.append(Notice(message, "caution" if 5 * len(absent) > len(names) else "info"))
    return features, sentences, notices


def _patients(cohort: Cohort, settings: Settings) -> tuple[pd.Series, list[str]]:
    wanted, sentences = pd.Series(True, cohort.samples), list[str]()
    if cohort.clinical is None and not all(re.match(r"\s*sample\s*!?=", each) for each in settings.where):
        raise InputError("There is no clinical table for --where. Give one with --clinical.")
    clinical = pd.DataFrame(index=cohort.samples) if cohort.clinical is None else cohort.clinical
    for condition in settings.where:
        met, n_before = meets(condition, clinical, possible_columns(settings.time, settings.event)), wanted.sum()
        n_unknown = (wanted & met.isna()).sum()
        wanted &= met.fillna(False).astype(bool)
        if not wanted.any():
            among = f"{n_before:,} patients" + (" who meet the conditions before it" if sentences else "")
            raise InputError(f"--where {condition} chooses none of the {among}. Widen the condition.")
        unknown = f"; of those left out, {n_unknown:,} had no usable value" if n_unknown else ""
        sentences.append(f"The condition '{condition}' chose {wanted.sum():,} of {n_before:,} patients{unknown}.")
    return wanted, sentences

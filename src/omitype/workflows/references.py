"""The user's templates and drug screen, read and tried against the cohort before any long work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from omitype.analysis.drugs.summary import shared_profiles
from omitype.analysis.expression import NO_EXPRESSION, find_expression
from omitype.analysis.known.templates import measured_templates
from omitype.analysis.omics import labelled_omics
from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.io.drug_screen import DrugScreen, read_drug_screen
from omitype.io.sources import Source
from omitype.io.templates import read_templates
from omitype.preprocess import ViewOptions
from omitype.settings.values import Settings


@dataclass(frozen=True)
class References:
    """What `--templates` and `--drug-screen` gave, with the checksums of their files."""

    templates: pd.DataFrame | None = None
    drug_screen: DrugScreen | None = None
    checksums: dict[str, str] = field(default_factory=dict)


def load_references(cohort: Cohort, view_options: Mapping[str, Mapping[str, Any]], settings: Settings) -> References:
    """Raises InputError if either cannot be read, or shares too few genes with the cohort."""
    if not (settings.templates or settings.drug_screen):
        return References()
    # There are no subtypes yet, and any two groups find the same expression.
    halves = pd.Series(np.arange(len(cohort.samples)) % 2, cohort.samples)
    options = {name: ViewOptions(**changes) for name, changes in view_options.items()}
    if (expression := find_expression(labelled_omics(cohort, halves, options))) is None:
        option = "--templates" if settings.templates else "--drug-screen"
        raise InputError(f"{option} needs the patients' expression. {NO_EXPRESSION}")
    templates, screen, checksums = None, None, {}
    if settings.templates:
        templates = read_templates(settings.templates)
        measured_templates(templates, expression)
        checksums[settings.templates.name] = Source.given(settings.templates).checksum()
    if settings.drug_screen:
        screen = read_drug_screen(settings.drug_screen)
        shared_profiles(screen, expression)
        checksums |= screen.checksums
    return References(templates, screen, checksums)

"""Check the settings that shape the description of subtypes, before any long work."""

from collections.abc import Iterable

from omitype.analysis.survival.choices import adjustment, matching, treatment_of
from omitype.clinical.variables import Clinical
from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.core.labels import subtype_order
from omitype.core.notices import examples
from omitype.settings.options import SurvivalModels, declared
from omitype.settings.values import Settings


def require_describable(cohort: Cohort, clinical: Clinical | None, settings: Settings) -> None:
    """Refuse columns and genes that this cohort lacks."""
    if clinical and clinical.endpoints:
        adjustment(clinical, settings.adjust)
        if settings.treatment:
            treatment_of(clinical, settings.treatment)
    elif given := [name for name in (*declared(SurvivalModels), "time_limit") if getattr(settings, name)]:
        raise InputError(
            f"--{given[0].replace('_', '-')} needs survival, and there is none. Give a clinical table with a time and "
            "an event, or name them with --time and --event."
        )
    if settings.genes:
        from omitype.analysis.markers.genes import find_genes

        find_genes(settings.genes, {name: view.columns for name, view in cohort.views.items()})


def require_subtypes(settings: Settings, labels: Iterable[object], exactly: bool = True) -> None:
    """Refuse a reference or a palette that does not suit these subtypes; or, if not `exactly`, any part of them."""
    names = subtype_order(labels)
    if settings.reference and not matching(settings.reference, names):
        raise InputError(f"--reference: there is no subtype '{settings.reference}'. Name one of {examples(names, 10)}.")
    if settings.palette:
        from omitype.figures.palette import palette_table, palette_words

        if exactly or any("=" in word for word in palette_words(settings.palette)):
            palette_table(settings.palette, names)

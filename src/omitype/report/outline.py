"""The heading and the sections of each kind of page."""

from collections.abc import Callable
from dataclasses import dataclass

from omitype.analysis.association import section as clinical
from omitype.analysis.classifier import section as classifier
from omitype.analysis.comparison import section as comparison
from omitype.analysis.markers import section as markers
from omitype.analysis.overview import section as cohort
from omitype.analysis.pathways import section as pathways
from omitype.analysis.replication import section as validation
from omitype.analysis.structure import section as structure
from omitype.analysis.survival import section as survival
from omitype.figures.text import p_equals
from omitype.report import manuscript, methods
from omitype.report.blocks import Results, Section
from omitype.report.page import Heading
from omitype.report.wording import count


@dataclass(frozen=True)
class Outline:
    heading: Callable[[Results], Heading]
    sections: tuple[Section, ...]


def _subtypes_heading(results: Results) -> Heading:
    summary, labels = results.summary, results.tables["subtypes"]["subtype"]
    supported = summary.get("subtypes_supported")
    facts = [("Patients", count(labels.count()))]
    if results.has("omics_presence"):
        facts.append(("Omics", count(results.tables["omics_presence"]["omics"].nunique())))
    facts += [
        ("Subtypes", _number_of_subtypes(results)),
        ("Method", summary.get("method_title") or "Labels supplied"),
        ("Discrete subtypes", "Not tested" if supported is None else "Supported" if supported else "No evidence"),
    ]
    warning = _unsupported(results)
    return Heading("No evidence of discrete subtypes" if warning else "Molecular subtypes", facts, warning)


def _comparison_heading(results: Results) -> Heading:
    kinds = results.tables["comparison"]["kind"]
    facts = [
        ("Patients", count(results.summary.get("n_samples"))),
        ("Subtypes", _number_of_subtypes(results)),
        ("Methods", count((kinds == "method").sum())),
        ("Omics alone", count((kinds == "omics").sum())),
    ]
    warning = _unsupported(results)
    return Heading("Subtyping methods compared", facts, warning and f"No evidence of discrete subtypes. {warning}")


def _validation_heading(results: Results) -> Heading:
    summary = results.summary
    facts = [
        ("Patients", count(summary.get("n_samples"))),
        ("Classified", count(summary.get("n_classified"))),
        ("Subtypes", count(summary.get("k"))),
        ("Discovered by", summary.get("method_title") or "A saved model"),
        ("Calibrated", "Yes" if summary.get("calibrated") else "No"),
        ("Replicated", {True: "Yes", False: "No", None: "Inconclusive"}[summary.get("replicated")]),
    ]
    refuted = summary.get("replicated") is False
    return Heading("The subtypes do not replicate here" if refuted else "The subtypes in a second cohort", facts)


def _number_of_subtypes(results: Results) -> str:
    k = results.summary.get("k") or results.tables["subtypes"]["subtype"].nunique()
    return f"{k}{', chosen from the data' * bool(results.summary.get('k_chosen_automatically'))}"


def _unsupported(results: Results) -> str:
    summary = results.summary
    if summary.get("subtypes_supported") is not False:
        return ""
    p = "" if summary.get("null_p") is None else f" ({p_equals(summary['null_p'])})"
    return (
        "The groups in this report are not clearly more distinct than those found in simulated cohorts without "
        f"subtypes{p}, so they may cut a continuum. They can still differ in survival and markers, as slices of a "
        "gradient do, but that does not make them subtypes."
    )


OUTLINES = {
    "subtypes": Outline(
        _subtypes_heading,
        (
            *(cohort.SECTION, structure.SECTION, survival.SECTION, clinical.CLINICAL, clinical.AGREEMENT),
            *(markers.SECTION, pathways.SECTION, classifier.SECTION),
            methods.section(manuscript.on_fitting, manuscript.on_outcomes, manuscript.on_biology),
        ),
    ),
    "comparison": Outline(
        _comparison_heading,
        (
            comparison.SCORES,
            comparison.AGREEMENT,
            comparison.NUMBER,
            cohort.SECTION,
            methods.section(comparison.on_comparison),
        ),
    ),
    "validation": Outline(
        _validation_heading,
        (
            *(validation.CLASSIFICATION, validation.REPRODUCIBILITY, survival.SECTION, validation.DISCOVERY),
            *(clinical.CLINICAL, clinical.AGREEMENT, cohort.NOTES),
            methods.section(validation.on_prediction, manuscript.on_outcomes),
        ),
    ),
}

"""The heading and the sections of each kind of page."""

from omitype.analysis.topics import Page, topics
from omitype.figures.text import p_equals
from omitype.report.blocks import Results, Section
from omitype.report.manuscript import methods_section
from omitype.report.page import Heading
from omitype.report.wording import count


def sections_of(page: Page) -> list[Section]:
    shown = topics(page)
    return [
        *(section for topic in shown for section in topic.sections),
        methods_section(topic.methods for topic in shown),
    ]


def heading_of(page: Page, results: Results) -> Heading:
    headings = {"subtypes": _subtypes_heading, "comparison": _comparison_heading, "validation": _validation_heading}
    return headings[page](results)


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
    return f"{k}, chosen from the data" if results.summary.get("k_chosen_automatically") else str(k)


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

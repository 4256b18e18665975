"""A result in a notebook: its verdict, its subtypes and what else it holds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from omitype.core.display import Rows, as_html
from omitype.core.labels import subtype_order
from omitype.core.notices import Notice
from omitype.figures.chart import colours_of, records, where
from omitype.figures.text import decimal, p_equals
from omitype.report.blocks import Results, failure_of
from omitype.report.outline import heading_of
from omitype.results.saving import page_of

if TYPE_CHECKING:
    from omitype.results.result import Result


def result_html(result: "Result") -> str:
    """It opens as the report does, so that the two give the same verdict."""
    tables, findings = result.report_tables, result.findings
    heading = heading_of(page_of(result), Results(tables, result.summary))
    cautions = [heading.warning, *(failure_of(part, why) for part, why in findings.failed.items())]
    return as_html(
        heading.title,
        [*(f"{label}: {value}" for label, value in heading.facts), *_survival(result)],
        [_comparison(tables["comparison"]) if result.comparison else _subtypes(result.subtypes)],
        [*(Notice(text, "caution") for text in cautions if text), *findings.notices],
        {"Tables": list(result.tables)},
        colours_of(tables) if "subtypes" in tables else {},
    )


def _survival(result: "Result") -> Iterator[str]:
    findings = result.findings
    if findings.survival_p is not None:
        tests = records(where(result.tables, "survival_tests", endpoint=findings.survival_endpoint))
        p = p_equals(findings.survival_p, bool(findings.survival_p_is_bound))
        yield f"{tests[0].title if tests else 'Survival'}: permutation log-rank {p}"


def _subtypes(patients: pd.DataFrame) -> Rows:
    rows: list[list[str]] = [["Subtype", "Patients", *(["Median confidence"] if "confidence" in patients else [])]]
    for name in subtype_order(patients["subtype"]):
        own = patients[patients["subtype"] == name]
        sureness = [decimal(own["confidence"].dropna().quantile(0.5))] if "confidence" in own else []
        rows.append([name, f"{len(own):,}", *sureness])
    return rows


def _comparison(table: pd.DataFrame) -> Rows:
    titles = {"stability": "Refit agreement", "silhouette": "Silhouette", "ari": "ARI with the truth"}
    shown = [name for name in titles if name in table]
    rows = [[row["title"], *(decimal(row[name]) for name in shown)] for _, row in table.iterrows()]
    return [["Method", *(titles[name] for name in shown)], *rows]

"""One endpoint's tables on the page."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from omitype.analysis.survival.curves import DAYS_PER_YEAR
from omitype.analysis.survival.sentences import contrast, span
from omitype.figures.plots.forest import interval, model_heading, term_name
from omitype.figures.text import DASH, decimal, p_equals, p_value, percent
from omitype.report.blocks import Indented, Results, Strong, SubtypeCell, Table
from omitype.report.wording import cell_text, count, covariates, p_cell

_MOST_PAIRS = 66


def endpoint_tables(results: Results, test: Any, folded: bool) -> Iterator[Table]:
    """Each table whose rows exist for this endpoint."""
    makers = {
        "survival_groups": _groups,
        "cox": _hazard_ratios,
        "cox_models": _models,
        "cox_concordance": _concordance,
        "survival_rmst": _restricted_means,
        "treatment_effects": _treatment,
        "survival_pairwise": _pairs,
    }
    for name, make in makers.items():
        if rows := results.rows(name, endpoint=test.endpoint):
            table = make(results, rows)
            yield replace(table, title=test.title + table.title, folded=table.folded or folded)


def _groups(results: Results, groups: list[Any]) -> Table:
    return Table(
        " in each subtype",
        ["Subtype", "Patients", "Events", "Expected", "Median, years (95% CI)", "1 year", "3 years", "5 years"],
        [
            [
                *(SubtypeCell(row.subtype), count(row.n_patients), count(row.n_events), decimal(row.n_expected, 1)),
                *(_median(row), *map(percent, (row.survival_1y, row.survival_3y, row.survival_5y))),
            ]
            for row in groups
        ],
        ["survival_groups"],
        "Expected is the number of events if the subtypes did not differ. NR, not reached. The last columns "
        "are the share without an event; a dash means that follow-up ends sooner.",
    )


def _median(group: Any) -> str:
    value, low, high = (
        "NR" if pd.isna(days) else decimal(days / DAYS_PER_YEAR, 1)
        for days in (group.median_days, group.median_low, group.median_high)
    )
    return value if low == "NR" else f"{value} ({low}{DASH}{high})"


def _ratio_cells(row: Any) -> list[str]:
    shown = DASH if pd.isna(row.hazard_ratio) else interval(row.hazard_ratio, row.low, row.high)
    return [shown, p_value(row.p_wald), cell_text(row.note)]


def _hazard_ratios(results: Results, terms: list[Any]) -> Table:
    rows: list[list[str]] = []
    for model in dict.fromkeys(term.model for term in terms):
        own = [term for term in terms if term.model == model]
        rows.append([Strong(model_heading(term.variable for term in own)), *[""] * 5])
        for term in own:
            name = SubtypeCell(term.level) if term.variable == "subtype" else Indented(term_name(term))
            cells = ["reference", "", cell_text(term.note)] if term.is_reference else _ratio_cells(term)
            rows.append([name, count(term.n_patients), count(term.n_events), *cells])
    header = ["Term", "Patients", "Events", "Hazard ratio (95% CI)", "p, Wald", "Note"]
    return Table(": hazard ratios", header, rows, ["cox"], "A ratio above 1 is a higher risk.", "lrrrrl")


def _models(results: Results, models: list[Any]) -> Table:
    p_values = ("p, permutation", "p, chi-square", "Proportional hazards, p")
    return Table(
        ": what the subtypes add in Cox models",
        ["Adjusted for", "Patients", "Events", "Likelihood ratio", *p_values],
        [
            [
                *(covariates(row.adjusted_for) or "nothing", count(row.n_patients), count(row.n_events)),
                *(decimal(row.statistic), p_cell(row), p_value(row.p_chi2), _proportional(results, row)),
            ]
            for row in models
        ],
        ["cox_models", "cox_proportional_hazards"],
        "The chi-square p is the likelihood ratio's. The permutation p is the log-rank test's or, after adjusting, "
        "that of the residuals among patients of like risk. The last column tests the whole model; a small p "
        "means that some hazard ratio changes over time.",
    )


def _proportional(results: Results, model: Any) -> str:
    checks = results.rows("cox_proportional_hazards", endpoint=model.endpoint, model=model.model, variable="global")
    return p_value(checks[0].p_chi2) if checks else DASH


def _concordance(results: Results, indices: list[Any]) -> Table:
    models = {row.model: row for row in results.rows("cox_models", endpoint=indices[0].endpoint)}
    return Table(
        ": C-index without and with the subtypes",
        ["Adjusted for", "Without", "With", "Gain (95% CI)", "Without, as fitted", "With, as fitted"],
        [
            [
                covariates(models[row.model].adjusted_for) or "nothing",
                *(decimal(row.c_without, 3), decimal(row.c_with, 3), _estimate(row.gain, row.low, row.high, 3)),
                *(decimal(row.c_without_fitted, 3), decimal(row.c_with_fitted, 3)),
            ]
            for row in indices
        ],
        ["cox_concordance"],
        "The C-index is the chance that, of two patients, the one at higher predicted risk has the event first; 0.5 is "
        "a coin's toss. The first columns are from held-out patients. The last two are from the patients whom the "
        "model was fitted to, and flatter the larger model.",
    )


def _estimate(value: float, low: float, high: float, places: int = 2) -> str:
    return decimal(value, places) + (f" ({span(low, high, places)})" if pd.notna(low) else "")


def _restricted_means(results: Results, means: list[Any]) -> Table:
    return Table(
        f": restricted mean up to year {means[0].horizon_years:g}",
        ["Subtype", "Patients", "Events by then", "Mean, years (95% CI)", "Difference, years (95% CI)"],
        [
            [
                *(SubtypeCell(row.subtype), count(row.n_patients), count(row.n_events)),
                _estimate(row.rmst_years, row.low, row.high),
                "reference" if row.is_reference else _estimate(row.difference, row.difference_low, row.difference_high),
            ]
            for row in means
        ],
        ["survival_rmst"],
        "The area under each curve: the mean time without an event in that span. It needs no proportional hazards, and "
        "is not adjusted. A dash means that follow-up ends sooner. An interval from few events is too narrow.",
    )


def _treatment(results: Results, effects: list[Any]) -> Table:
    [test] = results.rows("treatment_interaction", endpoint=effects[0].endpoint)
    adjusted = f"Adjusted for {covariates(test.adjusted_for)}. " if covariates(test.adjusted_for) else ""
    return Table(
        f": {contrast(test)} in each subtype",
        ["Subtype", f"Events, {test.treated}", f"Events, {test.control}", "Hazard ratio (95% CI)", "p, Wald", "Note"],
        [
            [
                SubtypeCell(row.subtype),
                f"{count(row.n_events_treated)} of {count(row.n_treated)}",
                f"{count(row.n_events_control)} of {count(row.n_control)}",
                *_ratio_cells(row),
            ]
            for row in effects
        ],
        ["treatment_effects", "treatment_interaction"],
        f"{adjusted}The interaction has {p_equals(test.p, test.p_is_bound)} by permutation and "
        f"{p_equals(test.p_chi2)} by the likelihood ratio. Unless treatment was randomised, and settled when follow-up "
        "began, these ratios also reflect who was chosen for it.",
        "lrrrrl",
    )


def _pairs(results: Results, pairs: list[Any]) -> Table:
    shown = pairs if len(pairs) <= _MOST_PAIRS else sorted(pairs, key=lambda pair: (pd.isna(pair.p), pair.p))
    return Table(
        ": subtypes in pairs",
        ["Subtype", "Against", "Log-rank statistic", "p, permutation", "FDR", "p, chi-square"],
        [
            [
                *(SubtypeCell(row.subtype_a), SubtypeCell(row.subtype_b), decimal(row.statistic)),
                *(p_cell(row), p_cell(row, "fdr"), p_value(row.p_chi2)),
            ]
            for row in shown[:_MOST_PAIRS]
        ],
        ["survival_pairwise"],
        f"The {_MOST_PAIRS} smallest p-values of {len(pairs):,} pairs." if len(pairs) > _MOST_PAIRS else "",
        align="ll",
        folded=len(pairs) > 6,
    )

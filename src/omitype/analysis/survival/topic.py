"""Survival by subtype, for every endpoint: the section and its Methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from omitype.analysis.permutation import ALPHA
from omitype.analysis.survival import figures
from omitype.analysis.survival.curves import DAYS_PER_YEAR
from omitype.analysis.survival.summary import compare_survival
from omitype.analysis.topics import Topic
from omitype.figures.text import DASH, decimal, p_equals, p_value, percent
from omitype.report.blocks import Block, Citation, Finding, Results, Section, SubtypeCell, Table, Text
from omitype.report.wording import count, counted, covariates, listed, p_cell, p_phrase, sentence

_MOST_PAIRS = 66
_COX_P_VALUES = ("p, permutation", "p, chi-square", "Proportional hazards, p")


def _build(results: Results) -> Iterator[Block]:
    if not results.has("survival_tests"):
        yield results.missing("survival", "Supply a clinical table with a survival time and an event.")
        return
    for index, test in enumerate(results.rows("survival_tests")):
        finding = f"{_verdict(test)} {_addition(results, test.endpoint)}".strip()
        yield Finding(finding)
        yield Text(test.title, "heading")
        yield Text(f"{_included(test)} {finding}")
        for caution in _cautions(results, test):
            yield Text(caution, "caution")
        yield from figures.endpoint_charts(results.tables, test.endpoint)
        yield from _tables(results, test, folded=index > 0)


def _included(test: Any) -> str:
    left_out = f"; {count(test.n_missing)} more lack a usable time or event" if test.n_missing else ""
    return f"The {counted(test.n_patients, 'patient')} had {counted(test.n_events, 'event')}{left_out}."


def _verdict(test: Any) -> str:
    if pd.isna(test.p):
        return f"{test.title} could not be compared between the subtypes."
    claim = "differs" if test.p < ALPHA else "shows no clear difference"
    return f"{test.title} {claim} between the subtypes (permutation log-rank {p_phrase(test)})."


def _addition(results: Results, endpoint: str) -> str:
    for model in results.rows("cox_models", endpoint=endpoint, model="adjusted"):
        if pd.notna(model.p):
            claim = "add to" if model.p < ALPHA else "add nothing clear to"
            return f"The subtypes {claim} what is known from {covariates(model.adjusted_for)} ({p_phrase(model)})."
    return ""


def _cautions(results: Results, test: Any) -> list[str]:
    notes = [test.note, *(model.note for model in results.rows("cox_models", endpoint=test.endpoint))]
    cautions = list(dict.fromkeys(filter(None, map(sentence, notes))))
    checks = results.rows("cox_proportional_hazards", endpoint=test.endpoint, variable="subtype")
    if failed := [f"{check.model} {p_equals(check.p_chi2)}" for check in checks if check.p_chi2 < ALPHA]:
        cautions.append(
            f"The subtypes' hazards do not look proportional ({listed(failed)}), so each hazard ratio is an "
            "average over time. Rely on the curves."
        )
    others = results.rows("cox_proportional_hazards", endpoint=test.endpoint, model="adjusted")
    if drifting := [row.variable for row in others if row.variable in ("age", "stage") and row.p_chi2 < ALPHA]:
        cautions.append(f"The effect of {listed(drifting)} changes over time, so the adjustment is approximate.")
    return [" ".join(cautions)] if cautions else []


def _median(group: Any) -> str:
    value, low, high = (
        "NR" if pd.isna(days) else decimal(days / DAYS_PER_YEAR, 1)
        for days in (group.median_days, group.median_low, group.median_high)
    )
    return value if low == "NR" else f"{value} ({low}{DASH}{high})"


def _tables(results: Results, test: Any, folded: bool) -> Iterator[Table]:
    endpoint = test.endpoint
    if groups := results.rows("survival_groups", endpoint=endpoint):
        yield Table(
            f"{test.title} in each subtype",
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
            folded=folded,
        )
    if pairs := results.rows("survival_pairwise", endpoint=endpoint):
        shown = pairs if len(pairs) <= _MOST_PAIRS else sorted(pairs, key=lambda pair: (pd.isna(pair.p), pair.p))
        yield Table(
            f"{test.title}: subtypes in pairs",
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
            folded=folded or len(pairs) > 6,
        )
    if models := results.rows("cox_models", endpoint=endpoint):
        yield Table(
            f"{test.title}: what the subtypes add in Cox models",
            ["Adjusted for", "Patients", "Events", "Likelihood ratio", *_COX_P_VALUES],
            [
                [
                    *(covariates(row.adjusted_for) or "nothing", count(row.n_patients), count(row.n_events)),
                    *(decimal(row.statistic), p_cell(row), p_value(row.p_chi2), _proportional(results, row)),
                ]
                for row in models
            ],
            ["cox", "cox_models", "cox_proportional_hazards"],
            "The chi-square p is the likelihood ratio's. The permutation p is the log-rank test's or, after adjusting, "
            "that of the residuals among patients of like risk. The last column tests the whole model; a small p "
            "means that some hazard ratio changes over time.",
            folded=folded,
        )


def _proportional(results: Results, model: Any) -> str:
    checks = results.rows("cox_proportional_hazards", endpoint=model.endpoint, model=model.model, variable="global")
    return p_value(checks[0].p_chi2) if checks else DASH


def _methods(results: Results) -> Iterator[str]:
    def titles(tests: list[Any]) -> str:
        names = [
            test.title.lower() if place and test.title[1:].islower() else test.title for place, test in enumerate(tests)
        ]
        return f"{listed(names, len(names))} {'was' if len(names) == 1 else 'were'}"

    if endpoints := results.rows("survival_tests"):
        tested = [test for test in endpoints if pd.notna(test.p)]
        yield f"{titles(endpoints)} estimated by the Kaplan-Meier method, in the patients with a known time and status."
        if tested:
            most = max(test.n_permutations for test in tested)
            subject = "Subtypes were" if len(tested) == len(endpoints) else titles(tested)
            yield f"{subject} compared by permutation log-rank tests, with up to {count(most)} permutations."
        if any(getattr(test, "follow_up_differs", False) is True for test in tested):
            yield "Where follow-up differed between subtypes, the permuted statistic was standardised to allow for it."
    if not results.has("cox"):
        return
    models = [model for model in results.rows("cox_models", model="adjusted") if covariates(model.adjusted_for)]
    adjusted = sorted({covariates(model.adjusted_for) for model in models})
    also = f", alone and, where the data allowed, adjusted for {', or for '.join(adjusted)}" if adjusted else ""
    yield f"Hazard ratios came from Cox models with Efron's handling of ties{also}."
    yield Citation("Cox (1972), Regression models and life-tables, Journal of the Royal Statistical Society B")
    if results.has("cox_proportional_hazards"):
        yield "Proportional hazards were checked by a score test on Schoenfeld residuals."
    if any(pd.notna(model.p) for model in models):
        yield (
            "What the subtypes add was tested by permuting the martingale residuals of the model without them "
            "among patients of similar risk, and by the likelihood ratio."
        )


_SECTION = Section(
    "survival",
    "Survival",
    "A curve that falls faster is a worse outcome; trust it only as far as patients remain at risk.",
    _build,
)
SURVIVAL = Topic(
    "survival",
    [_SECTION],
    analyse=lambda context: compare_survival(context.labels, context.clinical, context.seed),
    charts=[figures.charts],
    methods=_methods,
)

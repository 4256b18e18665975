"""Survival as a topic, with its Methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from omitype.analysis.survival import figures as survival
from omitype.analysis.survival.section import SECTION
from omitype.analysis.survival.summary import compare_survival
from omitype.analysis.topics import Topic
from omitype.report.blocks import Citation, Results
from omitype.report.wording import count, covariates, listed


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


SURVIVAL = Topic(
    "survival",
    [SECTION],
    analyse=lambda context: compare_survival(context.labels, context.clinical, context.seed),
    charts=[survival.charts],
    methods=_methods,
)

"""The discovery cohort's figures, beside the new cohort's.

The model holds no clinical data, so survival and clinical results come from the result that it was saved in.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from omitype.analysis.context import Context
from omitype.analysis.findings import Findings
from omitype.analysis.topics import Topic
from omitype.figures.text import decimal, p_equals, p_value
from omitype.figures.variables import variable_title
from omitype.report.blocks import Block, Finding, Results, Section, Table
from omitype.report.wording import count

_SHOWN_BESIDE = ("survival_tests", "survival_groups", "survival_curves", "survival_at_risk", "cox", "table_one")
_TEST_COLUMNS = ["n_patients", "p", "p_is_bound", "effect"]


def _analyse(context: Context) -> Findings:
    """`validation_tests`, and the discovery's own summaries as `discovery_*`."""
    if context.clinical is None or context.validation is None:
        return Findings()
    discovery, skipped = dict(context.validation.discovery), {}
    beside = {f"discovery_{name}": discovery[name] for name in _SHOWN_BESIDE if name in discovery}
    if not discovery.keys() & {"survival_groups", "clinical_tests"}:
        skipped["discovery"] = (
            "The discovery cohort's survival and clinical figures are read from the result around the model. Keep "
            "OUT/model inside the result of `omitype run`, or add a report to a fit with `omitype report`."
        )
    if test := context.validation.discovery_test:
        discovery.setdefault("survival_tests", pd.DataFrame([test]))
    tests = _tests(context.tables).join(_tests(discovery).add_suffix("_discovery")).reset_index()
    return Findings(beside | ({"validation_tests": tests} if len(tests) else {}), skipped=skipped)


def _tests(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        row | {"test": test, "variable": row[key]}
        for test, key in (("survival", "endpoint"), ("clinical", "variable"))
        for row in tables.get(f"{test}_tests", pd.DataFrame()).to_dict("records")
    ]
    table = pd.DataFrame(rows, columns=["test", "variable", *_TEST_COLUMNS], dtype=object)
    types = {"n_patients": "Int64", "p": "float64", "p_is_bound": "boolean", "effect": "float64"}
    return table.astype(types).set_index(["test", "variable"])


def _build(results: Results) -> Iterator[Block]:
    tests = results.rows("validation_tests")
    if tests and "discovery" in results.summary.get("skipped", {}):
        yield results.missing("discovery", "")
    if not any(pd.notna(test.p_discovery) for test in tests):
        return
    titles = {row.endpoint: row.title for row in results.rows("survival_tests")}
    rows = []
    for test in tests:
        title = titles[test.variable] if test.test == "survival" else variable_title(test.variable)
        here, there = (test.p, _is_true(test.p_is_bound)), (test.p_discovery, _is_true(test.p_is_bound_discovery))
        rows.append(
            [
                *(title, count(test.n_patients), decimal(test.effect), p_value(*here)),
                *(count(test.n_patients_discovery), decimal(test.effect_discovery), p_value(*there)),
            ]
        )
        if test.test == "survival" and pd.notna(test.p) and pd.notna(test.p_discovery):
            yield Finding(f"{title} gave {p_equals(*there)} in the discovery cohort, and {p_equals(*here)} here.")
    yield Table(
        "The same tests in the two cohorts",
        ["Variable", "Patients", "Effect", "p", "Patients, discovery", "Effect, discovery", "p, discovery"],
        rows,
        ["validation_tests", "discovery_table_one"],
        "A dash means that the cohort lacks the variable. Effects run from 0 to 1; survival has hazard ratios instead.",
    )


def _is_true(flag: Any) -> bool:
    return bool(pd.notna(flag) and flag)


_SECTION = Section(
    "discovery",
    "Both cohorts",
    "A p-value depends on a cohort's size, so compare the effects and the order of the survival curves too.",
    _build,
)
DISCOVERY = Topic("discovery", [_SECTION], analyse=_analyse)

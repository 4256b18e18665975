"""What --where says: a condition on one clinical column. It is parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from omitype.clinical.cells import numbers, plain_name, tidy
from omitype.clinical.events import tells_vital_status
from omitype.clinical.interpretation import survival_in
from omitype.clinical.options import no_such_column
from omitype.clinical.standard import standard_variables
from omitype.clinical.survival_columns import endpoint_in, is_bare_event, is_last_contact
from omitype.core.errors import InputError
from omitype.core.labels import label_text, natural_order
from omitype.core.notices import examples

_SIGN = re.compile(r"==|!=|>=|<=|[=<>≠≥≤]")
_SPELLED = {"==": "=", "≠": "!=", "≥": ">=", "≤": "<="}
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_STAGING = ("stage", "T", "N", "M", "grade")
_STAGE_PREFIX = re.compile(r"(?:figo ?)?(?:stage|grade|g|[ycpr]*[tnm])?[ _.]*")
_ROMAN = {"iv": "4", "iii": "3", "ii": "2", "i": "1"}
_AFTER_DIAGNOSIS = re.compile(
    r"\b(?:surv\w*|vital|death|dead|died|deceased|mortality|alive|living|relaps\w*|recur\w*|progress\w*|respon\w*|pcr"
    r"|outcome|censor\w*|follow ?up|futime|fustat|new tumou?r|(?:tumou?r|cancer) status)\b(?!.*\bscore)"
)


def meets(condition: str, clinical: pd.DataFrame, outcomes: Collection[str] = ()) -> pd.Series:
    """Whether each patient meets a condition such as `stage=III,IV` or `age>65`; NA where their value is unknown.

    `age`, `sex`, `stage`, `T`, `N` and `M` name the recognised columns, however the table spells them, and `sample`
    the IDs. `outcomes` are columns to refuse, beside those that are recognised as outcomes.
    """
    table = pd.DataFrame({name: tidy(column) for name, column in clinical.items()}, index=clinical.index)
    standard, source_of, _ = standard_variables(table)
    name, sign, text = _parse(condition, [*table, *source_of, "sample"])
    source = source_of.get(name, name) if name not in table or name in ("age", "sex") else name
    if source in table and (source in outcomes or _is_outcome(source, table)):
        raise InputError(
            f"--where {condition}: '{source}' is an outcome. Choosing patients by what became of them would bias "
            "every test of survival. Choose by what was known at diagnosis, such as stage or age."
        )
    variable = next((variable for variable, column in source_of.items() if column == source), None)
    cells = table[source] if source in table else table.index.to_series()
    if variable == "sex" or name == variable == "age":
        cells = standard[variable]
    known = cells.dropna()
    values = [text] if text.casefold() in set(_folded(known)) else [value.strip() for value in text.split(",")]
    if sign in _ORDERS and len(values) > 1:
        raise InputError(f"--where {condition}: {sign} takes one value. Write decimals with a point.")
    if variable in _STAGING and all(re.fullmatch(r"\d[a-z]{0,2}\d?", _stage(value, variable)) for value in values):
        met = _by_stage(known, sign, values, variable)
    elif sign in _ORDERS or pd.api.types.is_numeric_dtype(known):
        met = _by_number(known, sign, values, condition)
    else:
        met = _by_text(known, sign, values, variable, condition)
    return met.astype("boolean").reindex(table.index)


def _parse(condition: str, columns: list[str]) -> tuple[str, str, str]:
    """Cut at the first sign that leaves the name of a column, which may hold such signs itself."""
    signs = list(_SIGN.finditer(condition))
    for sign in signs:
        name, text = condition[: sign.start()].strip(), condition[sign.end() :].strip().strip("\"'")
        alike = [name] if name in columns else [each for each in columns if plain_name(each) == plain_name(name)]
        if alike and text:
            return alike[0], _SPELLED.get(sign[0], sign[0]), text
    if not signs or not condition[signs[0].end() :].strip():
        raise InputError(
            f"--where {condition}: expected a column, one of = != > >= < <=, and a value, such as stage=III,IV. "
            "In a shell, put quotation marks around it: 'age>65'."
        )
    raise no_such_column(pd.DataFrame(columns=columns), "--where", condition[: signs[0].start()].strip())


def _is_outcome(column: str, table: pd.DataFrame) -> bool:
    return bool(
        any(column in (*found.used, *found.rivals) for found in survival_in(table))
        or endpoint_in(column)
        or is_last_contact(column)
        or (is_bare_event(column) and pd.api.types.is_numeric_dtype(table[column]))
        or _AFTER_DIAGNOSIS.search(plain_name(column))
        or tells_vital_status(table[column])
    )


def _folded(cells: pd.Series) -> pd.Series:
    return label_text(cells).map(str.casefold)


def _stage(text: str, variable: str) -> str:
    """One spelling, in which a sub-stage begins with its stage: `Stage IIIA` is "3a", and `pT2` is "2"."""
    bare = _STAGE_PREFIX.sub("", text.casefold(), count=1).replace(" ", "")
    return re.sub("^(iv|i{1,3})", lambda found: _ROMAN[found[0]], bare) if variable in ("stage", "grade") else bare


def _by_stage(cells: pd.Series, sign: str, values: list[str], variable: str) -> pd.Series:
    """TX and the like are unknown."""
    stages = label_text(cells).map(lambda text: _stage(text, variable)).replace({"is": "0is"})
    stages = stages[stages.map(lambda stage: stage[:1].isdigit()).astype(bool)]
    wanted = tuple(_stage(value, variable) for value in values)
    if sign in _ORDERS:
        return stages.map(lambda stage: _ORDERS[sign](stage[: len(wanted[0])], wanted[0]))
    return stages.map(lambda stage: stage.startswith(wanted) == (sign == "="))


def _by_number(cells: pd.Series, sign: str, values: list[str], condition: str) -> pd.Series:
    held, wanted = numbers(cells).dropna(), numbers(pd.Series(values))
    if held.empty and len(cells):
        raise InputError(f"--where {condition}: the column holds no numbers. List its values with =: {_shown(cells)}.")
    if wanted.isna().any():
        raise InputError(
            f"--where {condition}: '{values[int(wanted.isna().argmax())]}' is not a number. For several conditions, "
            "repeat --where."
        )
    return _ORDERS[sign](held, wanted[0]) if sign in _ORDERS else held.isin(wanted) == (sign == "=")


def _by_text(cells: pd.Series, sign: str, values: list[str], variable: str | None, condition: str) -> pd.Series:
    held, wanted = _folded(cells), [" ".join(value.casefold().split()) for value in values]
    if variable == "sex":
        coded = standard_variables(pd.DataFrame({"sex": values}))[0].reindex(columns=["sex"])["sex"]
        wanted = [code if isinstance(code, str) else value for code, value in zip(coded, wanted, strict=True)]
    possible = {*held, *(("female", "male") if variable == "sex" else ())}
    if absent := [value for value, folded in zip(values, wanted, strict=True) if folded not in possible]:
        raise InputError(f"--where {condition}: no patient has {examples(absent)}. The values are {_shown(cells)}.")
    return held.isin(wanted) == (sign == "=")


def _shown(cells: pd.Series) -> str:
    return examples(natural_order(label_text(cells).unique()), 10)

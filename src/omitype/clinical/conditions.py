"""What --where says: a condition on one clinical column. It is parsed, and never evaluated as code."""

import math
import operator
import re
from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from omitype.clinical.cells import numbers, plain_name, tidy
from omitype.clinical.options import no_such_column
from omitype.clinical.outcomes import outcome_columns, refuse_outcome
from omitype.clinical.standard import LEVELS, OLDEST_YEARS, code_of, standard_variables
from omitype.clinical.survival_columns import unit_in
from omitype.core.errors import InputError
from omitype.core.labels import label_text, natural_order
from omitype.core.notices import examples

_SIGN = re.compile(r"==|!=|<>|>=|<=|=>|=<|[=<>≠≥≤]")
_SPELLED = {"==": "=", "≠": "!=", "<>": "!=", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<="}
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_PREFIXES = {"stage": r"(?:figo ?)?(?:stage)?", "grade": r"(?:grade|g)?"} | {x: f"(?:[ycpr]*{x})?" for x in "TNM"}
_STAGE = r"[ _.]*(?P<main>iv|i{1,3}|[0-4]) ?(?P<sub>[a-e]\d?i{0,2}|is|s|mic?)?(?: ?\(.*\))?"
_ROMAN = {"iv": "4", "iii": "3", "ii": "2", "i": "1"}
_SUPERFICIAL = {"0is": "Tis", "0a": "Ta"}
_NUMBER = r"(\d+(?:\.\d+)?)"
_ADVICE = (
    "Choosing patients by what became of them would bias every test of survival. Choose by what was known at "
    "diagnosis, such as stage or age."
)


def meets(condition: str, clinical: pd.DataFrame, outcomes: Collection[str] = ()) -> pd.Series:
    """Whether each patient meets a condition such as `stage=III,IV` or `age>65`; NA where their value leaves it open.

    `age`, `sex`, `stage`, `grade`, `T`, `N` and `M` name the recognised columns, however the table spells them, and
    `sample` the IDs. `outcomes` are columns to refuse, beside those that are recognised as outcomes.
    """
    table = pd.DataFrame({name: tidy(column) for name, column in clinical.items()}, index=clinical.index)
    source_of, option = standard_variables(table)[1], f"--where {condition}"
    name, sign, text = _parse(condition, [*table, *source_of, "sample"])
    source = source_of.get(name, name) if name not in table or name in ("age", "sex") else name
    cells = (table[source] if source in table else table.index.to_series(name=source)).dropna()
    if source in table:
        refuse_outcome(option, table[source], outcome_columns(table, outcomes), _ADVICE)
    variable = _variable_in(cells)
    values = [text] if _folded(text) in set(label_text(cells).map(_folded)) else list(map(str.strip, text.split(",")))
    if sign in _ORDERS and len(values) > 1:
        raise InputError(f"{option}: {sign} takes one value. Write decimals with a point.")
    if variable == "age" and (name == "age" or not (unit_in(name) or numbers(pd.Series(values)).max() > OLDEST_YEARS)):
        years = standard_variables(cells.to_frame())[0]["age"]
        cells = years.astype(object).where(numbers(cells).notna(), cells).dropna()
    if variable in LEVELS and any(_stage(value, variable) for value in values):
        met = _by_stage(cells, sign, values, variable, option)
    elif sign in _ORDERS or _holds_quantities(cells, values):
        met = _by_number(cells, sign, values, option)
    else:
        met = _by_text(cells, sign, values, variable, option)
    return met.astype("boolean").reindex(table.index)


def _parse(condition: str, columns: list[str]) -> tuple[str, str, str]:
    """Cut at the first sign that leaves the name of a column, which may hold such signs itself."""
    signs = list(_SIGN.finditer(condition))
    for sign in signs:
        name, text = condition[: sign.start()].strip(), condition[sign.end() :].strip().strip("\"'")
        alike = [each for form in (str, str.casefold, plain_name) for each in columns if form(each) == form(name)]
        if alike and text:
            return alike[0], _SPELLED.get(sign[0], sign[0]), text
    if not signs or not condition[signs[0].end() :].strip():
        raise InputError(
            f"--where {condition}: expected a column, one of = != > >= < <=, and a value, such as stage=III,IV. "
            "In a shell, put quotation marks around it: 'age>65'."
        )
    raise no_such_column(pd.DataFrame(columns=columns), "--where", condition[: signs[0].start()].strip())


def _variable_in(cells: pd.Series) -> str | None:
    """The kind of standard variable that a column holds. A table may have several, as clinical and pathologic stage."""
    if alone := standard_variables(cells.to_frame())[1]:
        return next(iter(alone))
    words = set(plain_name(cells.name).split())
    kinds = ["stage", *"TNM"] if words & {"stage", "staging", "tnm"} else ["grade"] if "grade" in words else []
    return next((kind for kind in kinds if 2 * _stages(cells, kind).count() > len(cells)), None)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _stage(text: str, variable: str) -> str | None:
    """One spelling, in which a sub-stage begins with its stage: `Stage IIIA` is "3a", and `pT2` is "2"."""
    if variable == "T" and (found := re.fullmatch(r"[ycpr]*t ?(is|a)(?: ?\(.*\))?", text, re.IGNORECASE)):
        return f"0{found[1].lower()}"
    if found := re.fullmatch(_PREFIXES[variable] + _STAGE, text, re.IGNORECASE):
        return _ROMAN.get(found["main"].lower(), found["main"]) + (found["sub"] or "").lower()
    code = code_of(text, variable) or ""
    return code[1:] if code[1:].isdigit() else None


def _stages(cells: pd.Series, variable: str) -> pd.Series:
    """TX and the like are unknown."""
    text = label_text(cells)
    return text.map({cell: _stage(cell, variable) for cell in text.unique()}).dropna()


def _by_stage(cells: pd.Series, sign: str, values: list[str], variable: str, option: str) -> pd.Series:
    """A bare III may or may not be IIIB. Values that are no stage, such as `High Grade`, match as text."""
    if words := [value for value in values if not _stage(value, variable)]:
        met = _by_text(cells, "=", words, variable, option).astype("boolean")
        stages = _by_stage(cells, "=", [each for each in values if each not in words], variable, option)
        met |= stages.astype("boolean").reindex(met.index)
        return met if sign == "=" else ~met
    stages, wanted = _stages(cells, variable), tuple(str(_stage(value, variable)) for value in values)
    if sign in _ORDERS:
        size = len(wanted[0])
        return _ordered(stages, lambda stage: ((stage + "a1")[:size], (stage + "z9")[:size]), sign, wanted[0])
    if variable == "T":  # Tis and Ta rank with T0, but are no parts of it.
        stages, wanted = stages.replace(_SUPERFICIAL), tuple(_SUPERFICIAL.get(each, each) for each in wanted)
    held = set(stages)
    absent = [
        value
        for value, stage in zip(values, wanted, strict=True)
        if stage[1:] and not any(each.startswith(stage) for each in held)
    ]
    _require_held(absent, cells, option)
    is_open = {stage: not stage.startswith(wanted) and any(each.startswith(stage) for each in wanted) for stage in held}
    return stages.map(lambda stage: None if is_open[stage] else stage.startswith(wanted) == (sign == "="))


def _holds_quantities(cells: pd.Series, values: list[str]) -> bool:
    """Whether numbers are asked of numbers, even with a few words among them. Codes such as 007 are names."""
    is_code = label_text(cells).map(lambda cell: re.fullmatch(r"0\d+", cell) is not None).any()
    share = numbers(cells).notna().mean()
    return not is_code and bool(share == 1 or (share > 0.5 and numbers(pd.Series(values)).notna().all()))


def _by_number(cells: pd.Series, sign: str, values: list[str], option: str) -> pd.Series:
    text = label_text(cells)
    if text.map(lambda cell: cell.endswith("%")).any():
        text, values = text.map(lambda cell: cell.rstrip(" %")), [value.rstrip(" %") for value in values]
    bounds = {cell: _bounds(cell) for cell in text.unique()}
    held, wanted = text[text.map(bounds).notna()], numbers(pd.Series(values))
    if 2 * len(held) < len(text):
        share = "no" if held.empty else "few"
        raise InputError(f"{option}: the column holds {share} numbers. List its values with =: {_shown(cells)}.")
    if wanted.isna().any():
        raise InputError(
            f"{option}: '{values[int(wanted.isna().argmax())]}' is not a number. For several conditions, "
            "repeat --where."
        )
    if sign in _ORDERS:
        return _ordered(held, bounds.get, sign, wanted[0])
    exact = numbers(text)
    _require_held([value for value, has in zip(values, wanted.isin(exact), strict=True) if not has], cells, option)
    return exact.isin(wanted) == (sign == "=")


def _bounds(cell: str) -> tuple[float, float] | None:
    """The least and the most that a cell may stand for, since registries write `>89`, `90+` and `60-69`."""
    if found := re.fullmatch(f"{_NUMBER} ?(?:-|\u2013|to) ?{_NUMBER}", cell):
        return (float(found[1]), float(found[2])) if float(found[1]) <= float(found[2]) else None
    if found := re.fullmatch(rf"{_NUMBER} ?(?:\+|or (?:older|more))", cell):
        return float(found[1]), math.inf
    if found := re.fullmatch(f"([<>]=?|[≤≥]) ?{_NUMBER}", cell):
        far = math.inf if found[1][0] in ">≥" else -math.inf
        near = math.nextafter(float(found[2]), far) if found[1] in "<>" else float(found[2])
        return min(near, far), max(near, far)
    try:
        return (float(cell), float(cell)) if math.isfinite(float(cell)) else None
    except ValueError:
        return None


def _ordered(cells: pd.Series, bounds: Callable[[str], Any], sign: str, wanted: object) -> pd.Series:
    """A cell decides only if its least and its most agree."""
    answers = {cell: {bool(_ORDERS[sign](end, wanted)) for end in bounds(cell)} for cell in cells.unique()}
    return cells.map({cell: found.pop() if len(found) == 1 else None for cell, found in answers.items()})


def _by_text(cells: pd.Series, sign: str, values: list[str], variable: str | None, option: str) -> pd.Series:
    def spelled(text: str) -> str:
        return (code_of(text, variable) if variable in ("sex", "grade") else None) or _folded(text)

    text = label_text(cells)
    held = text.map({cell: spelled(cell) for cell in text.unique()})
    possible = {*held, *(("female", "male") if variable == "sex" else ())}
    _require_held([value for value in values if spelled(value) not in possible], cells, option)
    return held.isin(list(map(spelled, values))) == (sign == "=")


def _require_held(absent: list[str], cells: pd.Series, option: str) -> None:
    if absent:
        known = f"The values are {_shown(cells)}." if len(cells) else "The column is empty."
        raise InputError(f"{option}: no patient has {examples(absent)}. {known}")


def _shown(cells: pd.Series) -> str:
    return examples(natural_order(label_text(cells).unique()), 10)

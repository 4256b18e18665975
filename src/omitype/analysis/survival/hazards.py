"""Hazard ratios of the subtypes, alone and beside age and stage."""

import numpy as np
import pandas as pd

from omitype.analysis.findings import all_keyed, stacked
from omitype.analysis.permutation import PermutationTest, Permuted, chi_square_p, never_zero, permute
from omitype.analysis.survival.cox import CoxFit
from omitype.analysis.survival.curves import Z_95
from omitype.analysis.survival.logrank import residual_variances
from omitype.clinical.thinning import thinning
from omitype.core.labels import codes

MIN_EVENTS = 5
_STAGES = ("0", "I", "II", "III", "IV")
_RISK_STRATA = 10


def hazard_ratios(
    patients: pd.DataFrame, standard: pd.DataFrame, logrank: PermutationTest, seed: int
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables `cox`, `cox_models` and `cox_proportional_hazards`, and a sentence on each thing withheld.

    `patients` has `days`, `event` and a categorical `subtype`; `standard` may have `age` and `stage`.
    With nothing to adjust for, the permutation test is `logrank`.
    """
    if patients["event"].sum() < MIN_EVENTS or patients["subtype"].nunique() < 2:
        return {}, []
    known = standard.reindex(index=patients.index, columns=["age", "stage"])
    usable = known.loc[:, (known.notna().mean() >= 0.5) & (known.nunique() > 1)]
    withheld, pieces = [], []
    for name in usable.columns:
        lost = thinning(usable.loc[:, :name].isna().any(axis="columns"), patients["event"])
        if lost and lost.is_severe:
            withheld.append(f"There is no adjustment for {name}, which would leave out {lost}.")
            usable = usable.drop(columns=name)
    models = {"unadjusted": patients}
    if usable.shape[1]:
        models["adjusted"] = patients.join(usable).dropna()
    for model, data in models.items():
        if data["subtype"].nunique() < 2:
            continue
        n_events, n_terms = data["event"].sum(), (~_terms(data)[0]["is_reference"]).sum()
        if n_events < MIN_EVENTS * n_terms:
            which = "Cox models are" if model == "unadjusted" else "The adjusted Cox model is"
            withheld.append(f"{which} withheld: {n_terms} terms need {MIN_EVENTS * n_terms} events, not {n_events}.")
            break
        pieces.append(all_keyed(_model(data, patients, logrank, seed), model=model))
    return stacked(pieces), withheld


def _model(data: pd.DataFrame, everyone: pd.DataFrame, logrank: PermutationTest, seed: int) -> dict[str, pd.DataFrame]:
    terms, design = _terms(data)
    days, event = data["days"].to_numpy(dtype=float), data["event"].to_numpy(dtype=bool)
    # A subtype without events has a hazard ratio of zero, which is the same as not being at risk.
    at_risk = data.groupby("subtype", observed=True)["event"].transform("any").to_numpy(dtype=bool)
    fitted = (~terms["is_reference"] & (terms["n_events"] > 0)).to_numpy()
    full = CoxFit(days[at_risk], event[at_risk], design[at_risk][:, fitted])
    without = CoxFit(days, event, design[:, fitted & (terms["variable"] != "subtype").to_numpy()])

    if "age" in data or "stage" in data:
        residuals, strata = without.martingale_residuals, _similar_risk(without.linear_predictor)
        variances = residual_variances(residuals, event)
        permuted = permute(residuals, codes(data["subtype"]), seed, strata=strata, variances=variances)
    else:
        permuted = Permuted(logrank.p, logrank.n_permutations, logrank.p_is_bound)
    df = full.rank - without.rank + data["subtype"][~at_risk].nunique()
    added = PermutationTest.of(max(2 * (full.log_likelihood - without.log_likelihood), 0), df, permuted)
    summary = {
        "adjusted_for": ", ".join(name for name in ("age", "stage") if name in set(terms["variable"])),
        "n_patients": len(data),
        "n_events": event.sum(),
        **added._asdict(),
        "note": _left_out(data, everyone),
    }
    return {
        "cox": _estimates(terms, fitted, full),
        "cox_models": pd.DataFrame([summary]),
        "cox_proportional_hazards": _proportionality(terms["variable"][fitted].to_numpy(), full),
    }


def _left_out(data: pd.DataFrame, everyone: pd.DataFrame) -> str:
    lost = thinning(pd.Series(~everyone.index.isin(data.index), everyone.index), everyone["event"])
    return f"For lack of age or stage, the adjusted model leaves out {lost}." if lost else ""


def _terms(data: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each line of the forest plot, and the matching columns of the design matrix."""
    event = data["event"].to_numpy(dtype=bool)
    subtypes = {name: (data["subtype"] == name).to_numpy() for name in data["subtype"].cat.categories}
    largest = max(subtypes, key=lambda name: (min(event[subtypes[name]].sum(), MIN_EVENTS), subtypes[name].sum()))
    levels = [("subtype", name, name == largest, rows) for name, rows in subtypes.items() if rows.any()]
    stages = _pooled_stages(data["stage"], event) if "stage" in data else {}
    if len(stages) > 1:
        levels += [("stage", name, place == 0, rows) for place, (name, rows) in enumerate(stages.items())]
    terms = [(*level[:3], level[3].sum(), event[level[3]].sum()) for level in levels]
    columns = [level[3].astype(float) for level in levels]
    if "age" in data:
        terms.append(("age", "per 10 years", False, len(data), event.sum()))
        columns.append(data["age"].to_numpy(dtype=float) / 10)
    names = ["variable", "level", "is_reference", "n_patients", "n_events"]
    return pd.DataFrame(terms, columns=names), np.column_stack(columns)


def _pooled_stages(stage: pd.Series, event: np.ndarray) -> dict[str, np.ndarray]:
    """Each stage's patients, after pooling a stage that has too few events with its neighbour."""

    def has_enough(pool: list[str]) -> bool:
        return event[stage.isin(pool).to_numpy()].sum() >= MIN_EVENTS

    pools: list[list[str]] = []
    for name in (name for name in _STAGES if (stage == name).any()):
        if not pools or has_enough(pools[-1]):
            pools.append([])
        pools[-1].append(name)
    if len(pools) > 1 and not has_enough(pools[-1]):
        pools[-2:] = [pools[-2] + pools[-1]]
    return {"/".join(pool): stage.isin(pool).to_numpy() for pool in pools}


def _similar_risk(linear_predictor: np.ndarray) -> np.ndarray:
    """Strata of at least ten patients whom age and stage give much the same hazard."""
    count = np.clip(len(linear_predictor) // 10, 1, _RISK_STRATA)
    risk = linear_predictor.round(9)
    return np.searchsorted(np.quantile(risk, np.arange(1, count) / count), risk)


def _estimates(terms: pd.DataFrame, fitted: np.ndarray, fit: CoxFit) -> pd.DataFrame:
    from scipy.special import ndtr

    beta, error = np.where(terms["is_reference"], 0.0, np.nan), np.full(len(terms), np.nan)
    beta[fitted], error[fitted] = fit.coefficients, fit.standard_errors
    notes = np.select(
        [terms["n_events"] == 0, np.isnan(beta), terms["n_events"] < MIN_EVENTS],
        ["no events", "cannot be estimated", f"fewer than {MIN_EVENTS} events"],
        "",
    )
    return terms.assign(
        hazard_ratio=np.exp(beta),
        low=np.exp(beta - Z_95 * error),
        high=np.exp(beta + Z_95 * error),
        p_wald=never_zero(2 * ndtr(-np.abs(beta / error))),
        note=notes.astype(object),
    )


def _proportionality(variables: np.ndarray, fit: CoxFit) -> pd.DataFrame:
    if not len(variables) or np.isnan(fit.coefficients).any():
        return pd.DataFrame()
    columns = {name: np.flatnonzero(variables == name) for name in dict.fromkeys(variables)}
    rows = []
    for name, tested in (columns | {"global": np.arange(len(variables))}).items():
        statistic = fit.proportional_hazards(tested)
        rows.append((name, statistic, len(tested), chi_square_p(statistic, len(tested))))
    return pd.DataFrame(rows, columns=["variable", "statistic", "df", "p_chi2"])

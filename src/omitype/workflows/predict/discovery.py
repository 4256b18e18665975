"""The discovery cohort's figures, beside the new cohort's.

The model holds no clinical data, so survival and clinical results come from the result that it was saved in.
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from omitype.core.errors import OmitypeError
from omitype.model import UNCLASSIFIED, Model
from omitype.model.storage import model_folder
from omitype.results.result import Result

_SHOWN_BESIDE = ("survival_tests", "survival_groups", "survival_curves", "survival_at_risk", "cox", "table_one")
_TEST_COLUMNS = ["n_patients", "p", "p_is_bound", "effect"]


def result_around(path: Path, model: Model) -> Result | None:
    """The fit that the model at this path belongs to, if it is still there."""
    folder = model_folder(path).resolve()
    try:
        result = Result.load(folder.parent)
    except OmitypeError:
        return None
    same = folder.name == "model" and result.model is not None and "subtype" in result.subtypes
    return result if same and result.subtypes["subtype"].value_counts().to_dict() == model.sizes else None


def sizes(model: Model, subtypes: pd.DataFrame) -> pd.DataFrame:
    """`validation_sizes`. A subtype's share is of the classified patients, and that of the unclassified is of all."""
    names = pd.Index([*model.sizes, UNCLASSIFIED], name="subtype")
    groups = subtypes.groupby("subtype")["confidence"]
    counts, discovery = groups.size().reindex(names, fill_value=0), pd.Series(model.sizes)
    classified = counts.drop(UNCLASSIFIED)
    columns = {
        "n_patients": counts,
        "share": (classified / classified.sum()).reindex(names, fill_value=counts[UNCLASSIFIED] / len(subtypes)),
        "mean_confidence": groups.mean().drop(UNCLASSIFIED, errors="ignore"),
        "n_discovery": discovery.astype("Int64"),
        "share_discovery": discovery / discovery.sum(),
    }
    return pd.DataFrame(columns, index=names).reset_index()


def side_by_side(tables: Mapping[str, pd.DataFrame], earlier: Result | None) -> dict[str, pd.DataFrame]:
    """`validation_tests`, and the discovery's own summaries as `discovery_*`."""
    discovery = earlier.tables if earlier else {}
    beside = {f"discovery_{name}": discovery[name] for name in _SHOWN_BESIDE if name in discovery}
    if earlier and (endpoint := earlier.summary.get("survival_endpoint")):
        # A fit without a report has this one test, in its summary.
        test = {"endpoint": endpoint} | {key: earlier.summary[f"survival_{key}"] for key in ("p", "p_is_bound")}
        discovery = {"survival_tests": pd.DataFrame([test])} | discovery
    tests = _tests(tables).join(_tests(discovery).add_suffix("_discovery")).reset_index()
    return beside | ({"validation_tests": tests} if len(tests) else {})


def _tests(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        row | {"test": test, "variable": row[key]}
        for test, key in (("survival", "endpoint"), ("clinical", "variable"))
        for row in tables.get(f"{test}_tests", pd.DataFrame()).to_dict("records")
    ]
    table = pd.DataFrame(rows, columns=["test", "variable", *_TEST_COLUMNS], dtype=object)
    types = {"n_patients": "Int64", "p": "float64", "p_is_bound": "boolean", "effect": "float64"}
    return table.astype(types).set_index(["test", "variable"])

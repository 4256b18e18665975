"""Each subtype's pathways in one row."""

from collections.abc import Mapping, Sequence

import pandas as pd

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.pathways.terms import term_title

N_NAMED = 3
SEPARATOR = "; "
_MIN_ACTIVITY = 0.3


def pathway_digest(tables: Mapping[str, pd.DataFrame], subtypes: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The table `pathway_subtypes`, from GSEA and the activities."""
    if "gsea" not in tables:
        return {}
    rows = [{"subtype": name} | _enriched(tables, name) | _active(tables, name) for name in subtypes]
    return {"pathway_subtypes": pd.DataFrame(rows)}


def _enriched(tables: Mapping[str, pd.DataFrame], subtype: str) -> dict[str, object]:
    """From the first omics in which the subtype has a set. The hallmarks come first, as the easiest to read."""
    gsea, counts = tables["gsea"], tables["gsea_counts"]
    found = gsea[(gsea["subtype"] == subtype) & gsea["own"] & gsea["redundant_with"].isna()]
    omics = (found if len(found) else counts)["omics"].iloc[0]
    found = found[found["omics"] == omics].assign(hallmark=lambda rows: rows["collection"] == "Hallmark")
    found = found.assign(strength=found["nes"].abs()).sort_values(["hallmark", "strength"], ascending=False)
    counts = counts[(counts["omics"] == omics) & (counts["subtype"] == subtype)]
    row: dict[str, object] = {
        "omics": omics,
        "layer": tables["pathway_coverage"].groupby("omics")["layer"].first()[omics],
    }
    for direction in ("up", "down"):
        row[direction] = SEPARATOR.join(map(term_title, found["term"][found["direction"] == direction][:N_NAMED]))
    return row | {column: counts[column].sum() for column in ("n_sets", "n_up", "n_down")}


def _active(tables: Mapping[str, pd.DataFrame], subtype: str) -> dict[str, object]:
    if (tests := tables.get("pathway_activity_tests")) is None:
        return {"more_active": "", "less_active": ""}
    found = tests[(tests["subtype"] == subtype) & (tests["fdr_subtype"] < MAX_FDR)]
    found = found.sort_values("z", key=abs, ascending=False)
    return {
        column: SEPARATOR.join(
            found["pathway"][(sign * found["z"] >= _MIN_ACTIVITY) & (sign * (found["auc"] - 0.5) > 0)][:N_NAMED]
        )
        for column, sign in (("more_active", 1), ("less_active", -1))
    }

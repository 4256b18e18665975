"""Each patient's level of each cell type's markers."""

from functools import cache

import pandas as pd

from omitype.analysis.expression import GeneTable
from omitype.core import genes, knowledge

IMMUNE, STROMAL = "Immune score", "Stromal score"
MCP_COUNTER, DANAHER, CHECKPOINT, OVERALL = "MCP-counter", "Danaher", "checkpoint", "overall"
# A cell type is scored if half its markers were measured, or this many.
ENOUGH_MARKERS = 3
_STROMAL_CELLS = ("Fibroblasts", "Endothelial cells")
_CHECKPOINTS = {
    "PDCD1": "PD-1",
    "CD274": "PD-L1",
    "PDCD1LG2": "PD-L2",
    "CTLA4": "",
    "LAG3": "",
    "HAVCR2": "TIM-3",
    "TIGIT": "",
    "BTLA": "",
    "VSIR": "VISTA",
    "IDO1": "",
    "CD276": "B7-H3",
    "VTCN1": "B7-H4",
}


@cache
def markers() -> pd.DataFrame:
    """`score`, `source`, `part_of` (an overall score, or "") and `gene`, in the spelling of the cohort's genes."""
    mcp, danaher = knowledge.table("cells_mcpcounter"), knowledge.table("cells_danaher")
    # One of MCP-counter's symbols is cut short, but its ID is whole.
    ids = pd.to_numeric(mcp["entrez"], errors="coerce").fillna(0).astype(int).astype(str)
    cells = pd.concat([mcp.assign(source=MCP_COUNTER, gene=mcp["gene"] + "|" + ids), danaher.assign(source=DANAHER)])
    cells["score"] = cells["cell"] + " (" + cells["source"] + ")"
    cells["part_of"] = [STROMAL if cell in _STROMAL_CELLS else IMMUNE for cell in cells["cell"]]
    names = [f"{gene} ({protein})" if protein else gene for gene, protein in _CHECKPOINTS.items()]
    checkpoints = pd.DataFrame({"score": names, "source": CHECKPOINT, "part_of": "", "gene": list(_CHECKPOINTS)})
    table = pd.concat([cells[list(checkpoints)], checkpoints], ignore_index=True)
    symbols = genes.symbols(pd.Index(table["gene"])).to_series(index=table.index)
    return table.assign(gene=symbols.where(symbols.notna(), table["gene"]))


def cell_scores(expression: GeneTable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Patients x the scores whose markers were measured, and the table `cell_coverage` of all of them."""
    table = markers()
    values = expression.values(table["gene"]).astype(float)
    known = values.notna()
    # Genes differ in level, so a mean over those that a patient happens to have would follow the gaps.
    values = values.fillna(values.mean())
    scores, coverage, parts = {}, [], {IMMUNE: [], STROMAL: []}  # type: ignore[var-annotated]
    for (name, source, part_of), listed in table.groupby(["score", "source", "part_of"], sort=False)["gene"]:
        found = [gene for gene in listed if gene in values]
        is_scored = len(found) >= min(ENOUGH_MARKERS, len(listed) / 2)
        coverage.append((name, source, len(listed), len(found), is_scored))
        if is_scored:
            scores[name] = pd.Series(values[found].to_numpy().mean(axis=1), values.index).where(
                known[found].any(axis=1)
            )
            parts.get(part_of, []).append((scores[name], len(found) ** 0.5))
    for name, cells in reversed(parts.items()):
        listed = table.loc[table["part_of"] == name, "gene"].drop_duplicates()
        is_scored = bool(cells) and listed.isin(values.columns).sum() >= ENOUGH_MARKERS
        coverage.insert(0, (name, OVERALL, len(listed), listed.isin(values.columns).sum(), is_scored))
        if is_scored:
            scores = {name: _overall(cells)} | scores
    return pd.DataFrame(scores), pd.DataFrame(
        coverage, columns=["score", "source", "n_markers", "n_measured", "scored"]
    )


def _overall(cells: list[tuple[pd.Series, float]]) -> pd.Series:
    """The weighted sum of cell types' z-scores, standardised."""
    z = pd.concat([weight * (score - score.mean()) / (score.std() or 1) for score, weight in cells], axis=1)
    total = z.sum(axis=1, min_count=1)
    return total / (total.std() or 1)

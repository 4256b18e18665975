"""Every table of the microenvironment."""

import pandas as pd

from omitype.analysis.context import Context
from omitype.analysis.contrasts import MAX_FDR, MIN_AUC
from omitype.analysis.expression import NO_EXPRESSION
from omitype.analysis.findings import Findings, keyed, stacked
from omitype.analysis.microenvironment.admixture import admixture
from omitype.analysis.microenvironment.scores import CHECKPOINT, IMMUNE, OVERALL, STROMAL, cell_scores, markers
from omitype.analysis.score_tests import compare_scores

_MOST_NAMED = 3


def find_microenvironment(context: Context) -> Findings:
    """The tables `cell_*` and `checkpoint_genes`."""
    if (expression := context.expression) is None:
        return Findings(skipped={"microenvironment": NO_EXPRESSION})
    scores, coverage = cell_scores(expression)
    source = coverage.set_index("score")["source"]
    is_checkpoint = scores.columns.map(source) == CHECKPOINT
    if is_checkpoint.all():
        listed = markers().query("source != @CHECKPOINT")["gene"].unique()
        advice = (
            f"{expression.name} has {len(expression.measured(listed))} of the {len(listed)} markers of immune and "
            "stromal cells, too few for any cell type. Supply more of the transcriptome."
        )
        return Findings(skipped={"microenvironment": advice})
    tests = compare_scores(scores, expression.groups)
    tests.insert(1, "source", tests["score"].map(source))
    tests["significant"] = (tests["fdr_subtype"] < MAX_FDR) & ((tests["auc"] - 0.5).abs() >= MIN_AUC - 0.5)
    explained = admixture(context, expression, scores)
    per_patient = scores.round(4).rename_axis(index="sample", columns=None)
    tables = {
        "cell_scores": per_patient.loc[:, ~is_checkpoint].reset_index(),
        "checkpoint_genes": per_patient.loc[:, is_checkpoint].reset_index() if is_checkpoint.any() else pd.DataFrame(),
        "cell_coverage": keyed(coverage, omics=expression.name),
        "cell_tests": tests,
        "cell_admixture": explained,
        "cell_subtypes": _by_subtype(tests, explained),
    }
    return Findings(stacked([tables]))


def _by_subtype(tests: pd.DataFrame, explained: pd.DataFrame) -> pd.DataFrame:
    flagged = explained[explained["flagged"] & (explained["kind"] == "subtype")] if len(explained) else None
    rows = []
    for subtype, own in tests.groupby("subtype", sort=False):
        found = own[own["significant"]].sort_values("auc", ascending=False, kind="stable")
        levels = {row["score"]: "high" if row["auc"] > 0.5 else "low" for row in found.to_dict("records")}
        cells = found[~found["source"].isin([OVERALL, CHECKPOINT])]
        row = {"subtype": subtype}
        for column, score in (("immune", IMMUNE), ("stromal", STROMAL)):
            row[column] = levels.get(score, "not distinct") if (own["score"] == score).any() else None
        row["more"] = _named(cells[cells["auc"] > 0.5])
        row["fewer"] = _named(cells[cells["auc"] < 0.5].iloc[::-1])
        row["checkpoints"] = _named(found[(found["source"] == CHECKPOINT) & (found["auc"] > 0.5)])
        row["mostly_admixture"] = flagged is not None and subtype in {*flagged["first"], *flagged["second"]}
        rows.append(row)
    return pd.DataFrame(rows)


def _named(tests: pd.DataFrame) -> str | None:
    """The first few, without their source. The two sources spell T cells differently."""
    names = (name.partition(" (")[0].replace("-cells", " cells") for name in tests["score"])
    return ", ".join(list(dict.fromkeys(names))[:_MOST_NAMED]) or None

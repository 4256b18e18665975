from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, recall_score

import omitype
from omitype import Cohort, InputError
from omitype.report.figure_files import Rendered

LABELS = np.repeat(["Basal", "Lum A"], 40).astype(object)


@pytest.fixture(autouse=True)
def no_analyses(monkeypatch):
    for module in ("train", "revise.command"):
        monkeypatch.setattr(f"omitype.workflows.{module}.describe", lambda *_: omitype.analysis.Findings())
    monkeypatch.setattr(
        "omitype.report.render_all", lambda charts: nullcontext([Rendered("<svg/>", b"", 1.0)] * len(charts))
    )


def patients(seed, shift):
    """Six of 1,200 genes differ, too few to make a leading axis."""
    values = np.random.default_rng(seed).normal(size=(80, 1200))
    values[40:, :6] += shift
    return Cohort({"mrna": pd.DataFrame(values, [f"P{row:02}" for row in range(80)]).add_prefix("gene")})


def test_labels_that_few_genes_tell_are_learned_and_a_rare_one_counts_as_missed(tmp_path):
    cohort, labels = patients(0, 2.2), LABELS.copy()
    labels[0], labels[1:3] = None, "rare"
    result = omitype.train(cohort, pd.Series(labels, cohort.samples), jobs=1).save(tmp_path / "out")
    table = result.subtypes
    assert result.summary["classifier_agreement"] == (table["subtype"] == table["predicted"]).mean() > 0.9
    confusion = pd.read_csv(tmp_path / "out" / "confusion.tsv", sep="\t", index_col=0)
    names = [name.removeprefix("predicted_") for name in confusion]
    assert np.array_equal(confusion, confusion_matrix(table["subtype"], table["predicted"], labels=names)[:3])
    sensitivity = result.tables["classifier_accuracy"]["sensitivity"]
    assert sensitivity.mean() == pytest.approx(
        recall_score(table["subtype"], table["predicted"], labels=names[:3], average="macro")
    )
    assert any("never calls 'rare'" in notice.message for notice in result.findings.notices)
    assert "five-fold cross-validation" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert (omitype.load(tmp_path / "out").predict(patients(1, 2.2))["subtype"] == LABELS).mean() > 0.9

    names = {"Basal": "TNBC", "rare": "few"}
    renamed = omitype.revise(tmp_path / "out", cohort, rename=names).save(tmp_path / "renamed")
    before, after = (each.model.predict(patients(1, 2.2)) for each in (result, renamed))
    assert after["p_TNBC"].equals(before["p_Basal"])
    assert renamed.tables["confusion"]["predicted_TNBC"].sum() == confusion["predicted_Basal"].sum()
    assert [notice.message[:27] for notice in renamed.model.notices] == ["The model never calls 'few'"]
    with pytest.raises(InputError, match="can only be renamed"):
        renamed.revise(cohort, split="TNBC")
    with pytest.raises(InputError, match="not the data of the fit"):
        result.revise(patients(1, 2.2), rename=names)


def test_markers_chosen_in_noise_do_not_pass_for_accuracy(monkeypatch):
    monkeypatch.setattr("omitype.model.selection._best_count", lambda *_: 25)
    cohort = patients(2, 0)
    result = omitype.train(cohort, pd.Series(LABELS, cohort.samples), jobs=1)
    assert result.model.agreement < 0.65
    assert any("no better than chance" in notice.message for notice in result.model.notices)
    assert result.model.predict(patients(3, 0))["confidence"].median() < 0.65


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["A"] * 80, "takes two subtypes"),
        (["A"] * 78 + ["B"] * 2, "takes two subtypes"),
        (["LumA", "luma", "B", "B"] * 20, "differ only in letter case"),
        (range(80), "at most 50"),
    ],
)
def test_labels_that_cannot_be_learned(labels, message):
    cohort = patients(0, 0)
    with pytest.raises(InputError, match=message):
        omitype.train(cohort, pd.Series(labels, cohort.samples))

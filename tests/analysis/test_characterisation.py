import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omitype
from omitype import Cohort, InputError
from omitype.analysis import find_markers, known_subtypes, labelled_omics
from omitype.analysis.characterisation import describe_subtypes
from omitype.analysis.context import Context
from omitype.clinical import interpret
from omitype.settings.loading import load_settings
from omitype.subtyping.subtypes import Subtyping

ROOT = Path(__file__).parents[2]
BRCA = ROOT.parent / "shared/data/cohorts/brca"


def run(cohort, labels, **options):
    clinical = None if cohort.clinical is None else interpret(cohort.clinical)
    return describe_subtypes(
        Context(cohort, Subtyping(pd.DataFrame({"subtype": labels})), clinical, load_settings(**options))
    )


def small_cohort(n, binary=False, clinical=True):
    rng, samples = np.random.default_rng(0), [f"P{i:02}" for i in range(n)]
    values = rng.normal(size=(n, 30))
    columns = {"os_days": rng.integers(50, 2000, n), "os_event": np.arange(n) % 3 > 0, "age": rng.integers(40, 80, n)}
    table = pd.DataFrame(columns | {"stage": rng.choice(["I", "III"], n)}, index=samples)
    return Cohort({"view": pd.DataFrame(values > 0.5 if binary else values, samples)}, table if clinical else None)


@pytest.fixture(scope="module")
def demo():
    return omitype.read(ROOT / "src/omitype/data/demo")


@pytest.fixture(scope="module")
def findings(demo):
    return run(demo, demo.clinical["subtype"], truth="c1a_c1b")


def test_the_demo_gets_every_part(findings):
    assert not findings.failed
    assert set(findings.skipped) == {"microenvironment"}  # Its panel of genes has few markers of normal cells.
    mutated = findings.tables["oncoprint"][["mutation:TP53", "mutation:CTNNB1"]].sum()
    assert mutated.min() >= 10  # The two commonest drivers of this cancer.
    assert findings.survival_p == findings.tables["survival_tests"]["p"][0] < 0.001
    assert findings.tables["subtype_sizes"]["n_patients"].tolist() == [33, 19, 24]
    assert "16 of 92 patients" in findings.notices[0].message


def test_every_table_and_column_is_documented(findings):
    page = (ROOT / "docs/reference/tables.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)$", page, re.MULTILINE))
    shared = {
        "test columns": "`statistic` `df` `p` `p_is_bound` `p_chi2` `n_permutations`",
        "contrast columns": "`difference` `auc` `t` `p` `p_welch` `fdr` `direction`",
        "as in `survival_curves`": rows["survival_curves"],
    }
    for name, table in findings.tables.items():
        assert table.index.equals(pd.RangeIndex(len(table)))
        described = "`endpoint`" + rows[name] + "".join(text for key, text in shared.items() if key in rows[name])
        assert [column for column in table if column.isidentifier() and f"`{column}`" not in described] == []


def test_the_order_of_rows_and_columns_changes_nothing(demo, findings):
    reversed_views = {name: view.iloc[::-1, ::-1] for name, view in demo.views.items()}
    again = run(
        Cohort(reversed_views, demo.clinical[::-1], genome=demo.genome), demo.clinical["subtype"][::-1], truth="c1a_c1b"
    )
    assert again.tables.keys() == findings.tables.keys()
    for name, table in findings.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table, obj=name)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    "labels", ["aaaaaabbbbbb", "aaaaaaaabbbc", "aaaaaaaaaaab", "aaaaaaaaaaaa", "abcdefghijkl", "aab"]
)
def test_tiny_cohorts_and_subtypes_never_fail(labels, binary):
    cohort = small_cohort(len(labels), binary)
    found = run(cohort, pd.Series(list(labels), cohort.samples), truth="stage")
    assert not found.failed
    assert (found.survival_p is None) == (len(set(labels)) == 1)
    assert ("markers" in found.skipped) == (labels not in ("aaaaaabbbbbb", "aaaaaaaabbbc"))
    assert not any(np.isinf(table.select_dtypes("number").to_numpy(float)).any() for table in found.tables.values())


def test_any_text_is_a_label_in_natural_order():
    cohort = small_cohort(24)
    names = ["../x", "<script>", "=1+1", "All", "C2", "C10"]
    found = run(cohort, pd.Series(names[::-1] * 4, cohort.samples))
    assert not found.failed
    assert found.tables["subtype_sizes"]["subtype"].tolist() == names
    assert found.tables["table_one"].columns.is_unique


def test_parts_without_their_input_say_what_to_supply():
    cohort = small_cohort(12, clinical=False)
    found = run(cohort, pd.Series(list("ab" * 6), cohort.samples))
    assert set(found.skipped) >= {"survival", "clinical", "agreement", "pathways", "genome", "across"}
    assert "--clinical" in found.skipped["clinical"]


def test_one_broken_part_does_not_lose_the_others(monkeypatch):
    monkeypatch.setattr("omitype.analysis.markers.topic.find_markers", lambda *_, **__: 1 / 0)
    cohort = small_cohort(12)
    found = run(cohort, pd.Series(list("ab" * 6), cohort.samples))
    assert found.failed == {"markers": "ZeroDivisionError: division by zero"}
    assert {"survival_tests", "embedding"} <= set(found.tables)


def test_unusable_labels_and_truth_are_refused():
    cohort = small_cohort(60)
    with pytest.raises(InputError, match="Use the same sample IDs"):
        run(cohort, pd.Series({"stranger": "a"}))
    with pytest.raises(InputError, match="60 different values"):
        run(cohort, cohort.samples.to_series())
    with pytest.raises(InputError, match="'P00' has more than one subtype"):
        run(cohort, pd.Series(["a", "b"], ["P00", "P00"]))
    with pytest.raises(InputError, match=r"no column 'stag'\. It has 'stage'"):
        known_subtypes(cohort, "stag")


@pytest.mark.skipif(not BRCA.exists(), reason="needs the brca cohort")
def test_gata3_is_a_leading_down_marker_of_basal_like_breast_cancer():
    cohort = Cohort({"mrna": pd.read_csv(BRCA / "mrna.tsv.gz", sep="\t", index_col=0)})
    labels = pd.read_csv(BRCA / "clinical.tsv", sep="\t", index_col=0)["subtype"]
    markers = find_markers(labelled_omics(cohort, labels)).tables["markers"]
    assert "GATA3" in markers.query("subtype == 'BRCA.Basal' and direction == 'down'")["feature"][:3].tolist()

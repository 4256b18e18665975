import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import omitype
from omitype import InputError, simulate
from omitype.clinical.conditions import meets
from omitype.settings.loading import load_settings
from omitype.workflows.check import check_command

CLINICAL = pd.DataFrame(
    {
        "ajcc_pathologic_stage": ["Stage I", "Stage IIIA", "stage iiib", "Stage IV", "Stage X", "Stage II"],
        "age_at_diagnosis": np.array([40, 66, 70, 65, np.nan, 80]) * 365.25,
        "gender": ["FEMALE", "MALE", "F", "M", None, "female"],
        "pathologic_t": ["T1c", "pT2", "TX", "T4b", "Tis", "T1"],
        "site": ["Liver", "lung", "Lung, left", "NA", "liver", "bone"],
        "Ki67>20": ["yes", "no", "no", "yes", "no", "no"],
        "er_status": ["+", "-", "+", "+", "-", "-"],
        "os_days": [1, 2, 3, 4, 5, 6],
        "os_event": [0, 1, 0, 1, 0, 1],
        "state": ["Alive", "Dead"] * 3,
        "Relapsed": [0, 0, 0, 1, 1, 1],
        "weeks_on_trial": range(6),
    },
    index=list("abcdef"),
)


@pytest.fixture(scope="module")
def cohort():
    return simulate.cohort(50, 2, omics={"mrna": 40, "mirna": 20}, separation=9, seed=1)


@pytest.mark.parametrize(
    ("condition", "chosen"),
    {
        "stage=III,IV": "bcd",
        "Stage = 3, 4": "bcd",
        "stage=I": "a",
        "stage=IIIA": "b",
        "stage>II": "bcd",
        "stage!=IV": "abcf",
        "age>65": "bcf",
        "age≤65": "ad",
        "sex=f": "acf",
        "gender==Male": "bd",
        "T=T1": "af",
        "T<2": "aef",
        "site=LIVER,bone": "aef",
        "site=Lung, left": "c",
        "site!=liver": "bcf",
        "Ki67>20=yes": "ad",
        "er_status=+": "acd",
        "sample!=a,b": "cdef",
    }.items(),
)
def test_conditions(condition, chosen):
    assert "".join(CLINICAL.index[meets(condition, CLINICAL).fillna(False)]) == chosen


@pytest.mark.parametrize(
    ("condition", "message"),
    {
        **dict.fromkeys(["os_days>3", "OS.event=1", "state=Alive", "relapsed=0", "weeks_on_trial>1"], "is an outcome"),
        "age": "quotation marks",
        "agee>3": "no column 'agee'",
        "site=livr": "no patient has 'livr'",
        "site>3": "holds no numbers",
        "age>65 and stage=I": "repeat --where",
        "stage=II,III and age>65": "no patient has",
        "age>__import__('os').getpid()": "not a number",
    }.items(),
)
def test_conditions_that_are_refused(condition, message):
    with pytest.raises(InputError, match=message):
        meets(condition, CLINICAL, ["weeks_on_trial"])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sampled_from(["age", "stage", "sex", "site"]), st.text("=!<>,.I1a (", max_size=5))
def test_any_text_gives_an_answer_or_a_message(column, rest):
    with contextlib.suppress(InputError):
        assert meets(column + rest, CLINICAL).index.equals(CLINICAL.index)


def test_a_choice_gives_what_a_smaller_input_would(cohort):
    quick = {"method": "kmeans", "k": 2, "jobs": 1}
    chosen = omitype.fit(cohort, where="age>50", use="MRNA", **quick)
    older = cohort.clinical["age"] > 50
    smaller = omitype.fit(cohort.subset(older[::-1], "mrna"), **quick)
    pd.testing.assert_frame_equal(chosen.subtypes, smaller.subtypes)
    assert chosen.summary["selection"][0] == f"The condition 'age>50' chose {older.sum()} of 50 patients."


@pytest.mark.parametrize("layout", ["gene\r\n{}\r\n\r\n{}\r\n{}\r\nnone", "{}, {}, {}", '"","x"\n1,{}\n2,{}\n3,{}'])
def test_only_listed_features_are_clustered(cohort, tmp_path, layout):
    names = sorted(cohort.views["mrna"].columns[5:8])
    (tmp_path / "genes.txt").write_text(layout.format(*map(str.lower, names)))
    (tmp_path / "study.toml").write_text('features = {mrna = "genes.txt"}')
    _, preparation = check_command(cohort, load_settings(tmp_path / "study.toml"))
    assert list(preparation.preprocessor.features["mrna"]) == names
    assert preparation.table.set_index("omics")["n_not_listed"].to_dict() == {"mirna": 0, "mrna": 37}


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"where": ["age>50", "age<50"]}, "chooses none of the"),
        ({"use": "mrna,mirma"}, "Did you mean 'mirna'"),
        ({"features": {"mrna": ["nothing"]}}, "has 'nothing', where mrna has"),
        ({"features": {"mrna": []}}, "no names"),
        ({"features": {"mrna": "absent.txt"}}, "absent.txt"),
    ],
)
def test_bad_choices(cohort, choice, message):
    with pytest.raises(InputError, match=message):
        omitype.fit(cohort, **choice)


def test_subset_by_mask(cohort):
    mask = np.arange(50) < 7
    assert list(cohort.subset(mask).samples) == list(cohort.samples[:7])
    for bad, message in ((mask[1:], "49 values for 50"), (mask & False, "empty"), (pd.Series(mask), "it has '0'")):
        with pytest.raises(InputError, match=message):
            cohort.subset(bad)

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
from omitype.workflows.study import load_study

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
        "stage=III,IIII": "no patient has 'IIII'",
        "stage!=IIIC": "no patient has 'IIIC'",
        "site>3": "holds no numbers",
        "age>65 and stage=I": "repeat --where",
        "stage=II,III and age>65": "no patient has",
        "age>__import__('os').getpid()": "not a number",
    }.items(),
)
def test_conditions_that_are_refused(condition, message):
    with pytest.raises(InputError, match=message):
        meets(condition, CLINICAL, ["weeks_on_trial"])


@pytest.mark.parametrize(
    ("columns", "condition", "expected"),
    [
        ({"stage": ["IS", "in situ", "Insufficient", "I/II NOS", "II"]}, "stage=I", "y???n"),
        ({"stage": ["III", "IIIA", "IIIB", "II"]}, "stage!=IIIA", "?nyy"),
        ({"stage": ["III", "IIIA", "IIIB", "IV"]}, "stage<IIIB", "?ynn"),
        ({"stage": ["III", "IIIA", "II"]}, "stage=>IIIA", "yyn"),
        ({"pathologic_stage": ["I"] * 3, "clinical_stage": ["IIIA", "III", "I"]}, "clinical_stage=III", "yyn"),
        ({"stage": ["III", "IIIA", "relapsed", "II"]}, "stage!=III,Relapsed", "nnny"),
        ({"T": ["T0", "Tis", "T1"]}, "T=T0", "ynn"),
        ({"T": ["T0", "pTis", "T1"]}, "T=Tis", "nyn"),
        ({"masaoka_stage": ["Stage IIa", "Stage I"]}, "masaoka_stage=2", "yn"),
        ({"tumor_stage": ["T1a", "T2", "T1"]}, "tumor_stage=T1", "yny"),
        ({"grade": ["well differentiated", "poorly differentiated"]}, "grade>=2", "ny"),
        ({"grade": ["High Grade", "Low Grade"]}, "grade=high", "yn"),
        ({"age": [">89", "90+", "60-69", "50", "70"]}, "age>65", "yy?ny"),
        ({"Age": [25000, 20000]}, "Age>65", "yn"),
        ({"Age": [25000, 20000]}, "Age>21000", "yn"),
        ({"age_months": [30, 100]}, "age_months>36", "ny"),
        ({"purity": ["80%", "30%"]}, "purity>40", "yn"),
        ({"nodes": ["1.0", "2", "many"]}, "nodes=1", "ynn"),
        ({"code": ["007", "7"]}, "code=7", "ny"),
        ({"sex": ["F", "M", "other"]}, "sex<>female", "nyy"),
    ],
)
def test_cells_as_registries_write_them(columns, condition, expected):
    met = meets(condition, pd.DataFrame(columns))
    assert "".join("?" if pd.isna(each) else "ny"[int(each)] for each in met) == expected


@pytest.mark.parametrize("option", ["where", "adjust", "treatment", "covariates"])
def test_outcomes_are_refused_under_any_name(cohort, option):
    days, event = cohort.clinical["os_days"], cohort.clinical["os_event"]
    copies = {"x": days / 30.4, "y": event.map({0: "a", 1: "b"}), "z": cohort.clinical["age"].where(event == 1)}
    others = dict.fromkeys(["pCR", "OS5", "relapsed", "pcr_plate", "survivin_ihc"], np.arange(50) % 2)
    study = omitype.Cohort(cohort.views, cohort.clinical.assign(**copies, **others))

    def load(name):
        return load_study(study, load_settings(**{option: f"{name}=1" if option == "where" else name}))

    for name in [*copies, *list(others)[:3]]:
        with pytest.raises(InputError, match=f"'{name}' is an outcome"):
            load(name)
    assert all(len(load(name).cohort.samples) >= 25 for name in list(others)[3:])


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
        ({"use": "mirna", "features": {"mrna": ["x"]}}, "which --use leaves out"),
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

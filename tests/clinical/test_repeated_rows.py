import numpy as np
import pandas as pd
import pytest

from omitype import read
from omitype.clinical import interpret


def clinical_of(rows, header, tmp_path):
    table = pd.DataFrame(rows, columns=["patient", *header])
    patients = sorted(set(table["patient"]))
    mrna = pd.DataFrame(np.random.default_rng(0).normal(size=(len(patients), 30)), patients).add_prefix("g")
    readings = []
    for order in (table, table[::-1]):
        order.to_csv(tmp_path / "clinical.csv", index=False)
        cohort = read({"mrna": mrna.rename_axis("sample")}, clinical=tmp_path / "clinical.csv")
        readings.append(cohort.clinical)
    pd.testing.assert_frame_equal(*readings)
    return interpret(readings[0])


@pytest.mark.parametrize(
    ("marker", "primary", "later"),
    [
        ("diagnoses.diagnosis_is_primary_disease", "true", "false"),
        ("index_tumour", 1, 0),
        ("diagnosis_no", 1, 2),
        ("episode", "Primary", "Recurrence"),
    ],
)
def test_the_primary_diagnosis_gives_age_and_stage(marker, primary, later, tmp_path):
    rows = [
        ("A", 50, "II", None, primary),
        ("A", 53, "IV", "F", later),
        ("B", 61, None, "M", primary),
        ("B", 44, "I", "M", later),
        ("C", 70, "III", "F", primary),
    ]
    standard = clinical_of(rows, ["age", "stage", "sex", marker], tmp_path).standard.fillna("?")
    assert standard.to_dict("list") == {
        "age": [50, 61, 70],
        "sex": ["female", "male", "female"],
        "stage": ["II", "?", "III"],
    }


def test_a_flag_that_most_patients_lack_marks_no_diagnosis(tmp_path):
    rows = [("A", 50, "no"), ("A", 53, "yes"), ("B", 61, "no"), ("C", 70, "no")]
    assert clinical_of(rows, ["age", "second_primary"], tmp_path).standard["age"].dropna().tolist() == [61, 70]


def test_visits_end_at_the_first_relapse_the_death_or_the_last_contact(tmp_path):
    rows = [
        ("A", 100, "Alive", 100, 0),
        ("A", 400, "Alive", 400, 1),
        ("A", 900, "Dead", 900, 1),
        ("B", 200, "Alive", 200, 0),
        ("B", 700, "Alive", 700, 0),
        ("C", 300, "Dead", 300, 0),
        ("C", 800, "Alive", 300, 0),
    ]
    overall, relapse = clinical_of(rows, ["os_days", "vital_status", "rfs_days", "rfs_event"], tmp_path).endpoints
    assert overall.data.to_dict("split")["data"] == [[900, True], [700, False]]
    assert relapse.data.to_dict("split")["data"] == [[400, True], [700, False], [300, False]]

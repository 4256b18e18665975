"""Outcomes and labels are never clustered, and clinical tables of any shape become one."""

import pandas as pd
import pytest

from omitype import InputError, read


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("survival", ["a", "b"]),
        ("phenotype", ["a", "b"]),
        ("mrna_labels", ["x"]),
        ("table2", ["time", "event"]),
        ("table2", ["OS.time", "OS", "a", "b", "c", "d"]),
        ("rna_study", ["futime", "fustat"]),
        ("kmeans", ["cluster"]),
        ("snf", ["x"]),
        ("table2", ["months", "relapse"]),
    ],
)
def test_outcomes_and_labels_are_clinical(write, mrna, name, columns, transposed):
    table = pd.DataFrame(1, mrna.index, columns)
    write(f"{name}.tsv", table.T if transposed else table)
    cohort = read(write("mrna.tsv", mrna).parent)
    assert list(cohort.views) == ["mrna"]
    assert list(cohort.clinical.columns) == columns


@pytest.mark.parametrize("transposed", [False, True])
def test_outcomes_among_the_genes_are_split_off(write, mrna, same, transposed):
    table = mrna.assign(os_days=75.65, os_event=1, label=2, site="colon")
    cohort = read(write("data.tsv", table.T if transposed else table))
    same(cohort.views["data"], mrna)
    assert cohort.clinical.iloc[0].to_dict() == {"os_days": 75.65, "os_event": 1, "label": 2, "site": "colon"}


@pytest.mark.parametrize("labels", [["A", "B"], [1, 2]])
def test_labels_without_a_header_are_named_after_their_file(write, mrna, labels):
    cohort = read({"mrna": mrna}, write("labels.csv", f"P-0,{labels[0]}\nP-1,{labels[1]}\n"))
    assert cohort.clinical["labels"].dropna().tolist() == labels


def test_tables_are_joined_and_disagreements_are_kept_apart(write, mrna, said):
    write("clinical.csv", "age,case_id,patient,grade\n50,u1,P-1,2\n60,u2,P-2,3\n")
    write("survival.csv", "sample,age,grade\nP-2,60,1\nP-3,70,1\n")
    cohort = read(write("mrna.tsv", mrna).parent)
    assert cohort.clinical["age"].dropna().to_dict() == {"P-1": 50, "P-2": 60, "P-3": 70}
    assert cohort.clinical.loc["P-2", ["grade", "grade (clinical.csv)"]].tolist() == [1, 3]
    assert "differs from another table's" in said(cohort)


def test_a_patients_rows_merge_where_they_agree(write, mrna, said):
    cohort = read({"mrna": mrna}, clinical=write("c.csv", "sample,age,therapy\nP-1,50,drug\nP-1,,radiation\n"))
    assert cohort.clinical.loc["P-1", "age"] == 50
    assert pd.isna(cohort.clinical.loc["P-1", "therapy"])
    assert "disagree on 'therapy'" in said(cohort)


def test_ages_and_row_numbers_are_not_taken_for_numeric_ids(write, mrna):
    mrna.index = pd.Index(range(1, 10), name="sample")
    cohort = read({"mrna": mrna}, clinical=write("c.csv", ",age,id\n1,3,9\n2,4,8\n3,5,70\n"))
    assert cohort.clinical["age"].dropna().to_dict() == {"8": 4, "9": 3}


def test_the_named_table_replaces_the_others_and_must_match(write, mrna):
    write("clinical.csv", "sample,age\nP-1,50\n")
    folder = write("mrna.tsv", mrna).parent
    cohort = read(folder, clinical=write("mine.csv", "sample,a,b\nP-1,1,2\n"))
    assert (list(cohort.views), list(cohort.clinical.columns)) == (["mrna"], ["a", "b"])
    with pytest.raises(InputError, match=r"mine.csv shares no sample IDs.*--sample-map"):
        read(folder, clinical=write("mine.csv", "sample,a\nQ-1,1\n"))


def test_a_clinical_table_alone_is_refused(write):
    with pytest.raises(InputError, match=r"No omics table was found.*never clustered"):
        read(write("t.csv", "sample,time,status\np,1,0\n"))


@pytest.mark.parametrize("column", ["y", "diagnosis", "cancer_type", "mRNA_subtype", "PAM50Call", "os_censor", "PFI"])
def test_other_names_of_labels_are_split_off(mrna, same, column):
    same(read({"mrna": mrna.assign(**{column: 1})}).views["mrna"], mrna)


def test_a_lone_column_beside_an_omics_is_clinical(mrna):
    cohort = read({"mrna": mrna, "extra": pd.DataFrame({"risk": range(9)}, mrna.index)})
    assert (list(cohort.views), list(cohort.clinical)) == (["mrna"], ["risk"])


def test_a_label_does_not_cost_a_small_omics_unnoticed(mrna, said):
    numbered = pd.DataFrame(1.5, mrna.index, [f"c{n}" for n in range(40)]).assign(label=1)
    assert read({"panel": numbered}).views["panel"].shape == (9, 40)
    assert "label_free" in read({"label_free": numbered}).views
    named = numbered.rename(columns=lambda name: name if name == "label" else f"{name}a")
    assert read({"mrna": mrna, "panel": named}).views["panel"].shape == (9, 40)
    assert "panel is nearly all numbers" in said(read({"mrna": mrna, "panel": named.assign(age=60)}))

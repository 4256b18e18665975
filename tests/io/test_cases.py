"""Imitations of real programs' files, with invented values, against a reading by pandas that is told the layout."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omitype import InputError, read
from omitype.preprocess.scale import recognise_kind

CASES = Path(__file__).parent / "cases"
PATIENTS = [f"PT{number:02}" for number in range(1, 25)]


def table(path, index=0, **options):
    return pd.read_csv(CASES / path, sep="," if path.endswith(".csv") else "\t", index_col=index, **options)


def columns(frame, form="{}"):
    return frame[[form.format(patient) for patient in PATIENTS]].T.set_axis(PATIENTS)


def maxquant(case):
    proteins = table(f"{case}/proteinGroups.txt", "Gene names")
    return columns(proteins[~proteins["Protein IDs"].str.contains("__")], "LFQ intensity {}").replace(0, np.nan)


def lesions(case):
    peaks = table(f"{case}/all_lesions.conf_99.txt")[:8]
    return columns(peaks.set_axis(peaks.index + " " + peaks["Descriptor"]))


def view(case, name):
    rows = table(f"{case}/data.csv", None)
    return rows[rows["view"] == name].pivot(index="sample", columns="feature", values="value")


def npx(case):
    return pd.read_csv(CASES / case / "study_NPX.csv", sep=";").pivot(index="SampleID", columns="Assay", values="NPX")


def salmon(case):
    return pd.DataFrame({patient: table(f"{case}/{patient}_quant.tsv")["NumReads"] for patient in PATIENTS}).T


def plain(file, form="{}", **options):
    return lambda case: columns(table(f"{case}/{file}", **options), form)


EXPECTED = [
    ("cna_calls_with_minus_1_5", "data_CNA", 30, plain("data_CNA.txt")),
    ("diann2_count_columns", "report.pg_matrix", 30, plain("report.pg_matrix.tsv", index="Genes")),
    ("genomestudio_alone", "methylation", 30, plain("methylation.txt", "{}.AVG_Beta")),
    ("genomestudio_avg_beta", "methylation", 30, plain("methylation.txt", "{}.AVG_Beta")),
    ("gistic_lesions", "all_lesions.conf_99", 8, lesions),
    ("maxquant_alone", "proteinGroups", 21, maxquant),
    ("maxquant_lfq_zeros", "protein", 21, plain("protein.txt", na_values=["0"])),
    ("maxquant_protein_groups", "proteinGroups", 21, maxquant),
    ("metaboanalyst_label_row", "peaks", 30, plain("peaks.csv", skiprows=[1])),
    (
        "metaboanalyst_numeric_label_column",
        "concentrations",
        30,
        lambda c: table(f"{c}/concentrations.csv").iloc[:, 1:],
    ),
    ("mofa_long_views_merged", "Transcriptome", 16, lambda case: view(case, "Transcriptome")),
    ("mofa_long_views_merged", "Metabolome", 12, lambda case: view(case, "Metabolome")),
    ("olink_npx_long", "study_NPX", 10, npx),
    ("one_feature_omics", "protein", 1, plain("protein.csv")),
    ("outcome_column_among_metabolites", "urine", 30, lambda case: table(f"{case}/urine.csv").iloc[:, 3:]),
    ("protein_with_reference_channels", "protein", 30, plain("protein.csv")),
    ("qiime_otu_table", "otu_table", 30, plain("otu_table.txt", skiprows=1)),
    ("salmon_quant_per_sample", "mrna", 20, salmon),
    ("trailing_empty_cells_trimmed", "report.pg_matrix", 30, plain("report.pg_matrix.tsv", index="Genes")),
]


@pytest.mark.parametrize(("case", "omics", "n_features", "expected"), EXPECTED, ids=[row[0] for row in EXPECTED])
def test_every_value_is_right(case, omics, n_features, expected, same):
    cohort = read(CASES / case)
    assert list(cohort.samples) == PATIENTS
    assert cohort.views[omics].shape == (24, n_features)
    same(cohort.views[omics], expected(case))
    assert not [notice for notice in cohort.notices if notice.level == "caution"]
    if (CASES / case / "clinical.csv").exists():
        assert cohort.clinical["OS"].sum() == 16


def test_what_is_left_out_is_named(said):
    assert "'Blank', 'Pool_1', 'Pool_2', 'QC1'" in said(read(CASES / "protein_with_reference_channels"))
    notices = said(read(CASES / "maxquant_alone"))
    assert "'LFQ intensity' is used, not 'Peptides', 'Intensity'" in notices
    assert "3 decoys" in notices
    assert "'Score'" in notices


def test_labels_and_outcomes_become_clinical():
    assert read(CASES / "metaboanalyst_label_row").clinical["Label"].tolist() == ["control"] * 12 + ["case"] * 12
    assert set(read(CASES / "metaboanalyst_numeric_label_column").clinical["Label"]) == {0, 1}
    clinical = read(CASES / "outcome_column_among_metabolites").clinical
    assert sorted(clinical) == ["BMI", "Weight loss", "Weight loss per 100 days"]


def test_a_probable_deep_deletion_is_a_call():
    values = read(CASES / "cna_calls_with_minus_1_5").views["data_CNA"].to_numpy()
    assert -1.5 in values
    assert recognise_kind(values) == "calls"


def test_a_barcode_that_occurs_twice_is_refused():
    with pytest.raises(InputError, match="'TCGA-ZZ-9001-01' occurs 2 times with different values"):
        read(CASES / "tcga_id_twice")


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("metaboanalyst_label_row/peaks.csv", (24, 30)),
        ("metaboanalyst_numeric_label_column/concentrations.csv", (24, 30)),
        ("olink_npx_long/study_NPX.csv", (24, 10)),
        ("one_feature_omics/protein.csv", (24, 1)),
        ("salmon_quant_per_sample", (24, 20)),
    ],
)
def test_any_name_makes_an_omics(file, shape):
    assert read(f"samples={CASES / file}").views["samples"].shape == shape


@pytest.mark.parametrize("file", ["maxquant_alone/proteinGroups.txt", "mofa_long_views_merged/data.csv"])
def test_a_data_frame_is_read_as_its_file(file):
    expected = read({"x": CASES / file}).views
    for name, frame in read({"x": table(file, None)}).views.items():
        pd.testing.assert_frame_equal(frame, expected[name])

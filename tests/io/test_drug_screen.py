"""One invented screen, in the layouts of GDSC, Cell Model Passports, PRISM and DepMap."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omitype.core.errors import InputError
from omitype.io.drug_screen import read_drug_screen
from omitype.io.drug_screen.lines import line_keys
from tests.analysis.biology import screen_tables, some_genes

GENES = some_genes(40)
EXPRESSION, RESPONSES = screen_tables(GENES, 45)
NUMBERS = range(len(EXPRESSION))
LINES = pd.DataFrame(
    {
        "ModelID": EXPRESSION.index,
        "CellLineName": [f"HCC-{i:02}" for i in NUMBERS],
        "SangerModelID": [f"SIDM{i:05}" for i in NUMBERS],
        "COSMICID": [906800.0 + i for i in NUMBERS],
        "Lineage": "Lung",
    },
    index=EXPRESSION.index,
)
LONG = RESPONSES.reset_index(names="line").melt("line", var_name="drug").dropna().join(LINES, on="line")
BROAD = {drug: f"BRD-K0000000{i}-001-01-9" for i, drug in enumerate(RESPONSES)}


def gdsc_responses():
    columns = {
        "DATASET": "GDSC2",
        "COSMIC_ID": LONG["COSMICID"].astype(int),
        "CELL_LINE_NAME": LONG["CellLineName"],
        "SANGER_MODEL_ID": LONG["SangerModelID"],
        "DRUG_ID": pd.factorize(LONG["drug"])[0] + 1003,
        "DRUG_NAME": LONG["drug"],
        "PUTATIVE_TARGET": "TOP1, TOP2",
        "LN_IC50": LONG["value"],
        "AUC": 0.5,
    }
    return pd.DataFrame(columns)


def gdsc(folder):
    table = EXPRESSION.T.set_axis([f"DATA.{906800 + i}" for i in NUMBERS], axis=1)
    table["DATA.906800.1"] = table["DATA.906800"]
    table.loc[""] = 1.0
    table.insert(0, "GENE_title", "a protein [Source:HGNC Symbol;Acc:11858]")
    with zipfile.ZipFile(folder / "Cell_line_RMA_proc_basalExp.txt.zip", "w") as archive:
        archive.writestr("Cell_line_RMA_proc_basalExp.txt", table.to_csv(sep="\t", index_label="GENE_SYMBOLS"))
    gdsc_responses().to_excel(folder / "GDSC2_fitted_dose_response_27Oct23.xlsx", index=False)
    (folder / "README.pdf").write_bytes(b"%PDF\0\xff\x81\x00")


def passports(folder):
    top = [["model_id", "", *LINES["SangerModelID"]], ["model_name", "", *LINES["CellLineName"]]]
    top += [[name, "", *["Sanger RNASeq"] * len(LINES)] for name in ("dataset_name", "data_source")]
    rows = [[f"SIDG{i:05}", gene, *EXPRESSION[gene]] for i, gene in enumerate(GENES)]
    table = pd.DataFrame([*top, ["gene_id", "symbol", *[""] * len(LINES)], *rows])
    table.to_csv(folder / "rnaseq_tpm_20220624.csv", index=False, header=False)
    gdsc_responses().drop(columns="COSMIC_ID").to_csv(folder / "GDSC2.csv", index=False, sep=";", decimal=",")


def depmap_expression(folder):
    EXPRESSION.to_csv(folder / "OmicsExpressionProteinCodingGenesTPMLogp1.csv")
    (-EXPRESSION).to_csv(folder / "CRISPRGeneEffect.csv")


def prism_secondary(folder):
    table = pd.concat([EXPRESSION, EXPRESSION[:3] + 1], ignore_index=True)
    table.insert(0, "IsDefaultEntryForModel", ["Yes"] * len(LINES) + ["No"] * 3)
    table.insert(0, "ModelID", [*LINES.index, *LINES.index[:3]])
    table.insert(0, "SequencingID", [f"CDS-{i}x" for i in table.index])
    table.to_csv(folder / "OmicsExpressionTPMLogp1HumanProteinCodingGenes.csv")
    columns = {
        "broad_id": LONG["drug"].map(BROAD),
        "depmap_id": LONG["line"],
        "screen_id": "HTS002",
        "auc": LONG["value"],
    }
    curves = pd.DataFrame(columns | {"ic50": np.inf, "name": LONG["drug"], "passed_str_profiling": True})
    curves = pd.concat([curves, curves[:5].assign(auc=9, passed_str_profiling=False)])
    curves.to_csv(folder / "secondary-screen-dose-response-curve-parameters.csv", index=False)


def prism_primary(folder):
    depmap_expression(folder)
    names = {drug: f"{name}::2.5::HTS" for drug, name in BROAD.items()}
    table = RESPONSES.rename(columns=names)
    table.loc["ACH-000001_FAILED_STR"] = 9
    table.to_csv(folder / "primary-screen-replicate-collapsed-logfold-change.csv")
    about = pd.DataFrame({"column_name": names, "broad_id": BROAD, "dose": 2.5}).reset_index(names="name")
    about.to_csv(folder / "primary-screen-replicate-collapsed-treatment-info.csv", index=False)


def repurposing(folder):
    depmap_expression(folder)
    names = {drug: f"BRD:{name}" for drug, name in BROAD.items()}
    RESPONSES.rename(columns=names).T.to_csv(folder / "Repurposing_Public_24Q2_Extended_Primary_Data_Matrix.csv")
    about = pd.DataFrame({"screen": "REP.1M", "dose": 2.5, "IDs": names}).reset_index(names="Drug.Name")
    about.to_csv(folder / "Repurposing_Public_24Q2_Extended_Primary_Compound_List.csv", index=False)


def across_portals(folder):
    depmap_expression(folder)
    LINES.to_csv(folder / "Model.csv", index=False)
    columns = {"Drug name": LONG["drug"], "Cell line name": LONG["CellLineName"].str.replace("HCC-", "hcc")}
    pd.DataFrame(columns | {"IC50": np.exp(LONG["value"])}).to_csv(folder / "ic.csv", index=False)


def negative_logs(folder):
    depmap_expression(folder)
    names = LINES.rename(columns={"ModelID": "BROAD_ID", "SangerModelID": "model_id"}).assign(treatment_response="None")
    names.to_csv(folder / "model_list.csv", index=False)
    table = gdsc_responses().rename(columns={"LN_IC50": "-log10(IC50)"})
    (folder / "screen.tsv").write_text("Our screen\n\n" + table.to_csv(sep="\t", index=False))


def unnamed(folder):
    EXPRESSION.T.to_csv(folder / "a.tsv", sep="\t")
    RESPONSES.to_csv(folder / "b.csv")


@pytest.mark.parametrize(
    ("write", "measure"),
    [
        (gdsc, "log IC50"),
        (passports, "log IC50"),
        (prism_secondary, "AUC"),
        (prism_primary, "log fold change"),
        (repurposing, "log fold change"),
        (across_portals, "log IC50"),
        (negative_logs, "pIC50"),
        (unnamed, "response"),
    ],
)
def test_every_layout_gives_the_same_screen(tmp_path, write, measure):
    write(tmp_path)
    screen = read_drug_screen(tmp_path)
    np.testing.assert_allclose(screen.expression[GENES], EXPRESSION, atol=1e-5)
    np.testing.assert_allclose(screen.responses[RESPONSES.columns], RESPONSES, atol=1e-5)
    assert screen.responses.shape == RESPONSES.shape
    assert set(screen.drugs["measure"]) == {measure}


def test_two_series_of_a_drug_stay_apart(tmp_path):
    passports(tmp_path)
    gdsc_responses().query("DRUG_NAME == 'Plantinib'").assign(DATASET="GDSC1").to_csv(tmp_path / "GDSC1.csv")
    drugs = read_drug_screen(tmp_path).drugs
    assert list(drugs.index[-3:]) == ["Otherinib", "Plantinib (1003, GDSC1)", "Plantinib (1003, GDSC2)"]
    assert set(drugs["target"]) == {"TOP1, TOP2"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no table of cell lines' expression.*It is empty"),
        ({"cnv.csv": EXPRESSION, "auc.csv": RESPONSES}, "no table of cell lines' expression"),
        ({"rna.csv": EXPRESSION}, "no table of responses"),
        ({"rna.csv": EXPRESSION, "tpm.csv": EXPRESSION, "auc.csv": RESPONSES}, "could each be the expression"),
        ({"rna.csv": EXPRESSION, "gdsc.csv": gdsc_responses()}, "only 0 cell lines of gdsc.csv.*Model.csv"),
        ({"rna.csv": EXPRESSION, "auc.csv": RESPONSES[:9]}, "at most 9 cell lines"),
        ({"rna.csv": EXPRESSION, "gdsc.csv": gdsc_responses().assign(LN_IC50=">10")}, "line 2, column LN_IC50: '>10'"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, files, message):
    for name, table in files.items():
        table.to_csv(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read_drug_screen(tmp_path)


def test_names_that_differ_only_in_punctuation_stay_two_lines():
    assert line_keys(["T-T", "TT", "NCI-H23", "NA"]) == ["T-T", "TT", "NCIH23", ""]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 10**7))
def test_a_cosmic_id_is_one_line_however_it_is_written(number):
    spellings = [f"{number}", f"{number}.0", f"DATA.{number}", f"DATA.{number}.1", f"cosmic_{number}"]
    assert set(line_keys(spellings)) == {str(number)}

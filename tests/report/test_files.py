import re
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from joblib import parallel_config

from omitype import Result, figures
from omitype.core.formulas import unquote_formulas
from omitype.report import workbook, write_report
from tests.report import awkward
from tests.report.awkward import FORMULA, NAMES, PATH, SCRIPT


@pytest.mark.parametrize("case", awkward.CASES)
def test_every_figure_and_table_is_a_file_with_a_plain_name(report_of, case):
    folder, tables = report_of(case), awkward.results(case)[0]
    expected = {"report.html", "tables/tables.xlsx", *(f"tables/{name}.tsv" for name in tables)}
    expected |= {f"figures/{name}.{kind}" for name in figures.available(tables) for kind in ("svg", "pdf")}
    written = {file.relative_to(folder).as_posix() for file in folder.parent.rglob("*") if file.is_file()}
    assert written == expected
    assert all(re.fullmatch(r"(\w+/)?[a-z0-9_]+\.[a-z]+", name) for name in written)


def test_names_are_text_in_the_figures(report_of):
    texts = set()
    for file in report_of("fit").glob("figures/*.svg"):
        elements = list(ElementTree.parse(file).iter())
        assert not any(element.tag.endswith("script") for element in elements)
        texts |= {element.text for element in elements if element.tag.endswith("text")}
    assert {SCRIPT, FORMULA, PATH, r"$\frac$ &"} <= texts


def test_pdfs_embed_a_font_that_journals_accept(report_of):
    pdf = (report_of("fit") / "figures" / "survival_os.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_names_are_text_in_the_workbook(report_of):
    book = openpyxl.load_workbook(report_of("fit") / "tables" / "tables.xlsx")
    assert book.sheetnames[1:] == list(awkward.results("fit")[0])
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    assert {SCRIPT, PATH, "{=A1}"} <= {cell.value for cell in book["subtypes"]["A"]}
    assert book["subtypes"]["C2"].value == pytest.approx(awkward.results("fit")[0]["subtypes"]["confidence"][0])


def test_tsv_gives_the_table_back(report_of):
    markers = awkward.results("fit")[0]["markers"]
    written = pd.read_csv(report_of("fit") / "tables" / "markers.tsv", sep="\t")
    assert f"'{FORMULA}" in set(written["feature"])
    read = unquote_formulas(written)
    assert list(read["feature"]) == list(markers["feature"])
    assert set(NAMES) <= set(read["feature"])
    np.testing.assert_allclose(read["p"], markers["p"], rtol=1e-5)


def test_a_long_table_keeps_its_best_rows_in_the_workbook_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_CELLS", 12)
    table = pd.DataFrame({"subtype": ["S1"] * 5 + ["S2"] * 5, "rank": [1, 2, 3, 4, 5] * 2, "t": [np.inf, np.nan] * 5})
    workbook.write_workbook(tmp_path / "book.xlsx", {"markers": table}, {"markers": "markers"})
    contents, sheet = openpyxl.load_workbook(tmp_path / "book.xlsx")
    rows = list(sheet.values)
    assert rows[1:5] == [("S1", 1, "inf"), ("S1", 2, None), ("S2", 1, None), ("S2", 2, "inf")]
    assert rows[-1][0] == "6 more rows are in markers.tsv."
    assert list(contents.values)[1] == ("markers", 4, 10, "markers.tsv")


def test_the_files_are_the_same_each_time_and_with_worker_processes(report_of, tmp_path):
    with parallel_config(n_jobs=2):
        assert write_report(tmp_path, *awkward.results("fit")) == []
    for file in report_of("fit").rglob("*.*"):
        assert (tmp_path / file.relative_to(report_of("fit"))).read_bytes() == file.read_bytes(), file.name


def test_a_file_that_cannot_be_written_is_an_os_error(tmp_path):
    (tmp_path / "tables" / "tables.xlsx").mkdir(parents=True)
    with pytest.raises(OSError, match=r"tables\.xlsx"):
        write_report(tmp_path, {"subtypes": pd.DataFrame({"sample": ["a"], "subtype": ["S1"]})}, {})


def test_a_saved_result_gives_its_names_back(tmp_path):
    saved = awkward.foreign().save(tmp_path / "out")
    loaded = Result.load(tmp_path / "out")
    assert loaded.subtypes["subtype"].to_dict() == saved.subtypes["subtype"].to_dict()
    assert list(loaded.tables["table_one"]) == list(saved.tables["table_one"])

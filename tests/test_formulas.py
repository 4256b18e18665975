import csv
import gzip
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import omitype
from omitype import Result, simulate
from omitype.core.formulas import quote_formulas, unquote_formulas, write_tsv
from omitype.results.output.downloads import quote_downloads
from omitype.simulate.files import write_cohort


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [cell for row in csv.reader(file, delimiter="\t") for cell in row]


def is_live(cell):
    text = cell.lstrip()
    try:
        float(text)
    except ValueError:
        return text.startswith(("=", "@")) or (text.startswith(("+", "-")) and bool(text[1:].strip("0123456789.\n")))
    return False


def test_only_text_that_a_spreadsheet_would_run_is_quoted():
    names = ["=A1", "@x", "+cmd", "-2+3", "'=A1", "-1", "+", "HER2+", "'x", None]
    table = pd.DataFrame({"sample": "=P", "=name": names, "=P": -1.5})
    quoted = quote_formulas(table)
    assert list(quoted) == ["sample", "'=name", "'=P"]
    assert list(quoted["'=name"])[:-1] == [f"'{name}" for name in names[:5]] + names[5:-1]
    assert set(quoted["sample"]) == {"'=P"}
    pd.testing.assert_frame_equal(unquote_formulas(quoted), table)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("=+-@'\" \t\r\n1aé", min_size=1, max_size=5), min_size=2, max_size=5))
def test_any_text_is_harmless_and_comes_back(tmp_path_factory, texts):
    path, table = tmp_path_factory.getbasetemp() / "any.tsv", pd.DataFrame({"n": 1, texts[0]: texts[1:]})
    write_tsv(path, table)
    assert not any(map(is_live, cells(path)))
    read = unquote_formulas(pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False))
    assert [read.columns[1], *read.iloc[:, 1]] == texts


def test_no_file_of_a_fit_holds_a_formula_and_its_names_come_back(tmp_path):
    made = simulate.cohort(40, 2, omics={"protein": 20}, separation=9)
    cohort = omitype.Cohort({"@protein": made.views["protein"].add_prefix("=")})
    result = omitype.fit(cohort, method="kmeans", k=2, signature=True, jobs=1)
    renamed = result.subtypes.replace({"subtype": {"S1": "+ve"}})
    result = replace(result, subtyping=replace(result.subtyping, subtypes=renamed))
    result.save(tmp_path)
    written = {path.name: cells(path) for path in tmp_path.rglob("*.tsv")}
    assert not any(is_live(cell) for texts in written.values() for cell in texts)
    assert all("'@protein" in written[name] for name in ("subtypes.tsv", "signature.tsv", "preprocessing.tsv"))
    loaded = Result.load(tmp_path)
    assert loaded.subtypes[["subtype", "omics"]].to_dict() == result.subtypes[["subtype", "omics"]].to_dict()
    assert list(loaded.tables["signature"]["feature"]) == list(result.tables["signature"]["feature"])


def test_an_earlier_result_loses_only_the_apostrophes_that_it_was_given(tmp_path):
    files = {"evidence/a.tsv": "name\n'=x\n", "tables/b.tsv": "sample\t'=P\t'=h\n'=P\t1\t'=x\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    summary = json.loads((Path(__file__).parent / "end_to_end/result_v1/summary.json").read_text())
    summary |= {"files": list(files), "text_columns": {}}
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    tables = Result.load(tmp_path).tables
    assert tables["a"].to_dict("records") == [{"name": "'=x"}]
    assert tables["b"].to_dict("records") == [{"sample": "'=P", "'=P": 1, "=h": "=x"}]


def test_a_simulated_cohort_is_written_without_formulas(tmp_path):
    made = simulate.cohort(20, 2, omics={"protein": 5})
    write_cohort(omitype.Cohort({"a": made.views["protein"].add_prefix("=")}, made.clinical.assign(x="@b")), tmp_path)
    written = cells(tmp_path / "a.tsv") + cells(tmp_path / "clinical.tsv")
    assert "'@b" in written
    assert not any(map(is_live, written))


@pytest.mark.parametrize(("name", "opener"), [("mrna.tsv", open), ("mrna.tsv.gz", gzip.open)])
def test_a_download_changes_only_in_its_formulas_and_only_once(tmp_path, name, opener):
    text = b'%b=id\t-1.5e-05\t-Inf\t-\r\nx\t"%b@SUM(1)"\t%b-2+3\tHER2+\t-3'
    with opener(tmp_path / name, "wb") as file:
        file.write(text % ((b"",) * 3))
    assert "3 cells" in quote_downloads(tmp_path, ["mrna", "absent"])[0].message
    assert quote_downloads(tmp_path, ["mrna"]) == []
    with opener(tmp_path / name, "rb") as file:
        assert file.read() == text % ((b"'",) * 3)
    assert [path.name for path in tmp_path.iterdir()] == [name]

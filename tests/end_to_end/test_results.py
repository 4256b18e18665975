"""The Python interface, and results saved and opened again."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import omitype

QUICK = {"method": "kmeans", "k": 3, "jobs": 1}
VERSION_1 = Path(__file__).parent / "result_v1"


@pytest.fixture(scope="module")
def result(cohort):
    ids = ["NA", "007", "7", "1e3", 'a "b"', "Zoë", *(f"0{number}" for number in range(10, 64))]
    views = {name: view.set_axis(ids) for name, view in cohort.views.items()}
    return omitype.run(omitype.Cohort(views, cohort.clinical.set_axis(ids)), truth="subtype", **QUICK)


def test_every_public_name_loads():
    assert all(getattr(omitype, name) is not None for name in omitype.__all__)


def test_documented_modules_need_no_import_of_their_own():
    code = "import omitype; omitype.io.annotate, omitype.figures.draw, omitype.simulate.cohort"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_functions_show_the_settings_that_they_use():
    run, predict = (inspect.signature(function).parameters for function in (omitype.run, omitype.predict))
    assert (run["method"].default, run["seed"].default) == ("consensus", 0)
    assert {"calibrate", "truth", "config"} <= predict.keys()
    assert not {"k", "settings"} & predict.keys()
    assert "Known subtypes to compare with" in omitype.characterise.__doc__


def test_python_and_the_command_line_agree(study, fitted, snapshot, tmp_path):
    omitype.fit(study, **QUICK).save(tmp_path)
    saved, expected = snapshot(tmp_path), snapshot(fitted.folder)
    del saved[Path("summary.json")], expected[Path("summary.json")]
    assert saved == expected


def test_a_saved_result_opens_as_it_was(result, cohort, tmp_path, no_drawing):
    saved = result.save(tmp_path)
    again = omitype.Result.load(tmp_path)
    assert again.summary == saved.summary
    assert again.findings == saved.findings
    assert again.provenance.settings.model_dump() == result.provenance.settings.model_dump()
    assert again.subtyping.tables.keys() == result.subtyping.tables.keys()
    assert (again.subtyping.null_p, again.subtyping.notices) == (result.subtyping.null_p, result.subtyping.notices)
    assert again.tables.keys() == result.tables.keys()
    assert list(again.subtypes.index) == list(result.subtypes.index)
    assert (again.embedding.to_numpy() == result.embedding.to_numpy()).all()
    for name, table in result.tables.items():
        numbers = table.select_dtypes("number").astype(float)
        pd.testing.assert_frame_equal(again.tables[name][numbers.columns].astype(float), numbers, obj=name)
        if "sample" in table:
            assert list(again.tables[name]["sample"]) == list(table["sample"]), name
    pd.testing.assert_frame_equal(again.model.predict(cohort), result.model.predict(cohort))
    assert again.figures == result.figures
    with pytest.raises(omitype.OmitypeError, match="already holds a result"):
        again.save(tmp_path)


def test_figures_are_drawn_by_name(result):
    assert "survival_os" in result.figures
    assert isinstance(result.figure("survival_os"), Figure)
    assert set(omitype.figures.available(result.tables)) == set(result.figures) - {"confidence"}
    assert isinstance(omitype.figures.draw("survival_os", result.tables), Figure)


def test_format_version_1_still_opens():
    """The fixture is without model/, which has a format version and a fixture of its own."""
    result = omitype.Result.load(VERSION_1)
    assert (result.summary["method"], result.summary["k"], result.subtypes.index[0]) == ("kmeans", 2, "001")
    assert result.tables["preprocessing"]["omics"].tolist() == ["mrna"]
    assert result.embedding.index.equals(result.subtypes.index)
    written = json.loads((VERSION_1 / "summary.json").read_text())
    assert written.pop("settings").items() <= result.summary["settings"].items()
    assert [key for key in written if result.summary.get(key) != written[key]] == ["format_version", "files"]


@pytest.mark.parametrize(
    ("edit", "place"), [({"k": "many"}, "k: "), ({"notices": [{}]}, "notices.0.message"), ({"fit": 3}, "damaged")]
)
def test_a_damaged_summary_is_refused(tmp_path, edit, place):
    file = shutil.copytree(VERSION_1, tmp_path / "fit") / "summary.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | edit))
    with pytest.raises(omitype.InputError, match=place):
        omitype.Result.load(file.parent)


def test_a_folder_without_a_result_is_refused(tmp_path):
    with pytest.raises(omitype.InputError, match="holds no result"):
        omitype.Result.load(tmp_path)


def test_any_labels_can_be_characterised(cohort):
    labels = cohort.clinical["subtype"].map({"T1": 10, "T2": 2}).reindex([*cohort.samples, "stranger"], fill_value=2)
    described = omitype.characterise(cohort, labels, jobs=1)
    assert described.tables["subtype_sizes"]["subtype"].tolist() == ["2", "10"]
    assert len(described.subtypes) == described.summary["n_samples"] == labels.notna().sum() - 1
    assert (described.model, described.summary["method"]) == (None, None)


def test_a_fit_brings_its_evidence(cohort, fitted):
    described = omitype.characterise(cohort, omitype.Result.load(fitted.folder), jobs=1)
    assert {"subtype_stability", "markers"} <= described.tables.keys()
    assert described.summary["null_p"] == fitted.summary["null_p"]


def test_mistakes_in_a_call_are_named(cohort):
    with pytest.raises(omitype.InputError, match="no setting 'n_clusters'"):
        omitype.run(cohort, n_clusters=3)
    with pytest.raises(omitype.InputError, match=r"Pass it to omitype\.read"):
        omitype.run(cohort, orientation="rows")
    with pytest.raises(omitype.InputError, match="Series indexed by sample ID"):
        omitype.characterise(cohort, [1, 2, 3])

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import omitype
from omitype import simulate
from omitype.cli.app import COMMANDS

SUMMARY_KEYS = {
    *("format_version", "command", "command_line", "method", "method_title", "method_description", "citations", "k"),
    *("k_chosen_automatically", "n_samples", "subtypes_supported", "null_p", "survival_p", "seed", "settings"),
    *("parameters", "versions", "checksums", "notices", "skipped", "failed", "files"),
}


def summary_of(folder, name="summary.json"):
    return json.loads((folder / name).read_text())


def modules_after(*words):
    """The top-level modules that a command loads, and what it prints."""
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); import runpy; "
    code += "runpy.run_module('omitype', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True, check=True)
    return set(done.stderr.split()), done.stdout


def test_help_loads_no_heavy_library():
    modules, printed = modules_after("--help")
    assert not modules & {"numpy", "pandas", "scipy", "sklearn", "matplotlib", "torch"}
    assert all(name in printed for name in ("demo", "run", "fit", "report", "predict", "compare", "check", "simulate"))


def test_check_and_predict_do_not_load_torch(cli, study, tmp_path):
    cli("fit", study, "--method", "mocss", "-k", 3, "--jobs", 1, "-o", tmp_path / "deep")
    omics = [study / "mrna.tsv", study / "mirna.tsv"]
    assert "torch" not in modules_after("predict", tmp_path / "deep/model", *omics, "-o", tmp_path / "new")[0]
    assert "torch" not in modules_after("check", study)[0]


def test_version(cli):
    assert cli("--version").stdout == f"omitype {omitype.__version__}\n"


@pytest.mark.parametrize("command", [command.__name__ for command in COMMANDS])
def test_every_option_is_documented(cli, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    page = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+", cli(command, "--help").stdout))
    assert f"omitype {command}" in page
    assert [option for option in options if option not in page] == []


@pytest.mark.parametrize("command", ["demo", "run", "fit", "report", "predict", "compare", "check", "simulate"])
def test_a_script_can_pass_the_running_options_and_one_file_to_every_command(
    cli, command, study, fitted, tmp_path, monkeypatch, no_drawing
):
    monkeypatch.setattr("omitype.workflows.compare.candidates.DEFAULT_METHOD", "kmeans")
    monkeypatch.setattr("omitype.workflows.run.describe", lambda *_: omitype.analysis.Findings())
    (config := tmp_path / "study.toml").write_text('method = "kmeans"\nk = 3\nseed = 9\n')
    own = {
        "demo": [],
        "report": [study, "--subtypes", fitted.folder / "subtypes.tsv"],
        "predict": [fitted.folder / "model", study],
        "compare": [study, "--methods", "kmeans"],
        "simulate": ["--patients", 30, "--omics", "mrna=20"],
    }.get(command, [study])
    shared = "--seed", 1, "--jobs", 1, "--device", "cpu", "--config", config
    if command == "check":
        assert "Ready: 60 patients" in cli(command, *own, *shared).stdout
        return
    cli(command, *own, *shared, "-o", tmp_path / "out")
    settings = summary_of(tmp_path / "out")["settings"]
    assert (settings["seed"], settings["jobs"]) == (1, 1)
    assert settings["k"] == (None if command in ("predict", "simulate") else 3)


def test_the_demo_runs_with_all_defaults(cli, tmp_path):
    printed = cli("demo", "-o", tmp_path, "--jobs", 1).stdout
    summary, subtypes = summary_of(tmp_path), pd.read_csv(tmp_path / "subtypes.tsv", sep="\t")
    names = [f"S{number + 1}" for number in range(summary["k"])]
    assert summary.keys() >= SUMMARY_KEYS
    assert (summary["n_samples"], summary["k_chosen_automatically"], summary["failed"]) == (92, True, {})
    assert list(subtypes) == ["sample", "subtype", "confidence", *(f"p_{name}" for name in names), "omics"]
    assert subtypes["subtype"].value_counts()[names].is_monotonic_decreasing
    assert {path.suffix for path in (tmp_path / "figures").iterdir()} == {".svg", ".pdf"}
    written = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(written) == sorted([*summary["files"], "summary.json"])
    assert str(tmp_path / "report.html") in printed
    assert "figures/agreement_alluvial.svg" in written


def test_fit_finds_planted_subtypes_and_tests_survival(fitted, cohort):
    subtypes = pd.read_csv(fitted.folder / "subtypes.tsv", sep="\t", index_col="sample")
    assert adjusted_rand_score(cohort.clinical["subtype"], subtypes["subtype"][cohort.samples]) > 0.95
    assert {path.name for path in fitted.folder.iterdir()} == {
        "subtypes.tsv",
        "levels.tsv",
        "summary.json",
        "model",
        "evidence",
    }
    assert 0 < fitted.summary["survival_p"] <= 1
    assert fitted.summary["subtypes_supported"] is True
    assert set(fitted.summary["versions"]) == {"omitype", "python", "numpy", "pandas", "scipy", "scikit-learn", "torch"}
    assert set(fitted.summary["checksums"]) == {"clinical.tsv", "mirna.tsv", "mrna.tsv"}
    assert fitted.printed.startswith("3 subtypes among 60 patients\n")


def test_the_recorded_command_line_repeats_the_fit(cli, fitted, snapshot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli(*shlex.split(fitted.summary["command_line"])[1:])
    assert snapshot(tmp_path / "OUT") == snapshot(fitted.folder)


def test_no_evidence_is_said_first(cli, write_study, quick, tmp_path):
    cohort = simulate.cohort(n_patients=60, n_subtypes=1, omics={"mrna": 60, "mirna": 30}, seed=0)
    study = write_study(tmp_path / "study", cohort.views)
    assert cli("fit", study, *quick, "-o", tmp_path / "out").stdout.startswith("No evidence of subtypes at k = 3")
    assert summary_of(tmp_path / "out")["subtypes_supported"] is False


def test_subtypes_depend_on_no_clinical_value_order_or_number_of_jobs(cli, write_study, tmp_path):
    rng = np.random.default_rng(0)
    noisy = simulate.cohort(
        60, 3, omics={"mrna": 60, "mirna": 30}, separation=3, missing_omics=0.1, missing_values=0.02
    )
    tables = noisy.views | {"clinical": noisy.clinical}
    mixed = {
        name: table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
        for name, table in tables.items()
    }
    mixed["clinical"] = mixed["clinical"].apply(lambda column: rng.permutation(column.to_numpy()))
    mixed["mrna"] = mixed["mrna"].T.rename_axis("gene")
    files = sorted(write_study(tmp_path / "mixed", mixed).iterdir(), reverse=True)
    cli("fit", write_study(tmp_path / "plain", tables), "--jobs", 1, "-o", tmp_path / "first")
    cli("fit", *files, "--jobs", 2, "--truth", "subtype", "-o", tmp_path / "second")
    assert (tmp_path / "first/subtypes.tsv").read_text() == (tmp_path / "second/subtypes.tsv").read_text()
    assert summary_of(tmp_path / "first")["null_p"] == summary_of(tmp_path / "second")["null_p"]


def test_fit_then_report_equals_run(cli, study, quick, fitted, snapshot, tmp_path, no_drawing):
    out = shutil.copytree(fitted.folder, tmp_path / "out")
    cli("report", study, "--subtypes", out / "subtypes.tsv", "-o", out)
    assert snapshot(out).items() > snapshot(fitted.folder).items()
    cli("run", study, *quick, "-o", tmp_path / "run")
    in_steps, at_once = snapshot(out / "tables"), snapshot(tmp_path / "run/tables")
    assert Path("subtype_stability.tsv") in in_steps
    assert [name for name in at_once if name.suffix == ".tsv" and in_steps.get(name) != at_once[name]] == []
    for key in ("method", "k", "n_samples", "null_p", "survival_p"):
        assert summary_of(out, "report.json")[key] == summary_of(tmp_path / "run")[key] == fitted.summary[key]


def test_edited_labels_get_none_of_the_fits_evidence(cli, study, fitted, tmp_path, no_drawing):
    file = shutil.copytree(fitted.folder, tmp_path / "fit") / "subtypes.tsv"
    file.write_text(file.read_text().replace("\tS3\t", "\tS2\t"))
    cli("report", study, "--subtypes", file, "--truth", "subtype", "-o", tmp_path / "out")
    summary = summary_of(tmp_path / "out")
    assert (summary["method"], summary["k"], summary["subtypes_supported"]) == (None, 2, None)
    assert "tables/agreement.tsv" in summary["files"]
    assert not {"tables/subtype_stability.tsv", "subtypes.tsv"} & set(summary["files"])


def test_unclassified_is_no_subtype_in_a_report(cohort):
    labels = cohort.clinical["subtype"].astype(object).where(np.arange(60) >= 7, "unclassified")
    summary = omitype.characterise(cohort, labels, jobs=1).summary
    assert (summary["k"], summary["n_samples"]) == (3, 53)
    assert any("7 patients are unclassified" in notice["message"] for notice in summary["notices"])
    with pytest.raises(omitype.InputError, match="every label is empty or 'unclassified'"):
        omitype.characterise(cohort, labels[:7])


@pytest.mark.parametrize("inside", ["model", "model/new"])
def test_no_result_is_written_into_a_model(cli, study, fitted, snapshot, tmp_path, inside):
    out = shutil.copytree(fitted.folder, tmp_path / "out")
    assert "a model's folder" in cli("predict", out, study, "-o", out / inside, expect=2).stderr
    assert snapshot(out) == snapshot(fitted.folder)


def test_a_report_does_without_evidence_that_was_deleted(cli, study, fitted, tmp_path, no_drawing):
    out = shutil.copytree(fitted.folder, tmp_path / "out")
    shutil.rmtree(out / "evidence")
    assert "evidence of the fit" in cli("report", study, "--subtypes", out / "subtypes.tsv", "-o", out).stdout


def test_a_result_inside_the_input_folder_is_not_read_as_data(cli, study, quick, fitted, tmp_path):
    copy = shutil.copytree(study, tmp_path / "study")
    shutil.copytree(fitted.folder, copy / "results")
    cli("fit", copy, *quick, "-o", copy / "results", "--overwrite")
    assert summary_of(copy / "results")["checksums"] == fitted.summary["checksums"]


def test_settings_reach_the_parts(cli, study, quick, tmp_path, no_drawing):
    genes = pd.read_csv(study / "mrna.tsv", sep="\t", index_col=0).columns
    (tmp_path / "mine.gmt").write_text("\t".join(["first", "", *genes[:20]]) + "\n")
    (tmp_path / "study.toml").write_text('gene_sets = ["mine.gmt"]\n[omics.mrna]\nmax_features = 25\n')
    options = "--config", tmp_path / "study.toml", "--covariate", "sex", "--signature"
    cli("run", study, *quick, *options, "-o", tmp_path / "out")
    result = omitype.Result.load(tmp_path / "out")
    assert result.tables["preprocessing"].set_index("omics")["n_features_used"]["mrna"] == 25
    assert "mine" in set(result.tables["pathway_coverage"]["collection"])
    assert "mine.gmt" in result.summary["checksums"]
    assert any("sex" in notice["message"] and "egressed" in notice["message"] for notice in result.summary["notices"])
    assert (tmp_path / "out/signature.tsv").exists()

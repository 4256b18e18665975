"""Each mistake gives one message and exit status 2, and leaves nothing behind."""

import re
import sys

import numpy as np
import pytest


@pytest.fixture
def refused(cli, tmp_path):
    def check(message, *words):
        before = set(tmp_path.iterdir())
        outcome = cli(*words, "-o", tmp_path / "out", expect=2)
        assert outcome.stdout == ""
        assert re.fullmatch(f"Error: .*{message}.*\n", outcome.stderr), outcome.stderr
        assert set(tmp_path.iterdir()) == before

    return check


@pytest.fixture
def no_fitting(monkeypatch):
    monkeypatch.setattr("omitype.subtyping.fitting.find_subtypes", lambda *_, **__: pytest.fail("Fitting began."))


def test_no_shared_ids(refused, tables, write_study, tmp_path):
    study = write_study(tmp_path / "study", tables | {"mirna": tables["mirna"].set_axis([f"X{n}" for n in range(60)])})
    refused("shares no sample IDs", "run", study, "--orientation", "rows")


@pytest.mark.parametrize(("cell", "message"), [("high", "'high' is not a number"), (np.inf, "inf.*finite")])
def test_a_cell_that_is_no_number(refused, tables, write_study, tmp_path, cell, message):
    mrna = tables["mrna"].astype(object)
    mrna.iloc[5, 7] = cell
    refused(f"mrna.*{message}", "run", write_study(tmp_path / "study", tables | {"mrna": mrna}))


def test_more_subtypes_than_patients(refused, study):
    refused("k = 61 subtypes cannot be found among 60 patients", "run", study, "-k", 61)


@pytest.mark.parametrize("method", ["mocss", "dilcr"])
def test_a_diverging_loss(refused, study, method):
    refused("diverge", "run", study, "--method", method, "-k", 3, "--set", "parameters.learning_rate=1e30")


@pytest.mark.parametrize("name", ["epochs", "name"])
def test_an_unknown_parameter(refused, study, quick, name):
    refused(f"no parameter '{name}'", "fit", study, *quick, "--set", f"parameters.{name}=3")


def test_a_preset_that_the_method_lacks(refused, study):
    refused("no preset 'paper'.*--method mocss", "fit", study, "--preset", "paper")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("absent.tsv", "absent.tsv"),
        ("--set parameters.n_clusters=3", "Use the setting 'k'"),
        ("-k many", "'auto' or a whole number"),
        ("--method magic", "no method 'magic'"),
        ("--truth subtyp", "no column 'subtyp'.*'subtype'"),
        ("--time follow_up", "--time.*no column 'follow_up'"),
        ("--event dead", "--event.*no column 'dead'"),
        ("--covariate plate", "--covariate.*no column 'plate'"),
        ("--covariate os_event", "'os_event' is an outcome"),
        ("--covariate age --time age --event os_event", "'age' is an outcome"),
        ("--covariate os_days --time age --event os_event", "'os_days' is an outcome"),
        ("--covariate subtype --truth subtype", "'subtype' is the --truth column"),
        ("--gene-sets absent.gmt", "absent.gmt"),
        ("--set omics.rna.kind=counts", "an omics 'rna'.*mirna, mrna"),
        ("--signature-omics rna", "an omics 'rna'"),
        ("--orientation rows --orientation columns", "once for all omics"),
    ],
)
def test_mistakes_are_found_before_fitting(refused, study, no_fitting, options, message):
    refused(message, "run", study, *options.split())


@pytest.mark.parametrize("option", ["--truth", "--time", "--covariate"])
def test_clinical_options_need_a_clinical_table(refused, study, no_fitting, option):
    refused("no clinical table", "fit", study / "mrna.tsv", study / "mirna.tsv", option, "age")


@pytest.mark.parametrize(
    ("module", "options", "extra"),
    [("umap", ["--umap"], "umap"), ("distributed", ["--scheduler", "tcp://127.0.0.1:1"], "cluster")],
)
def test_a_missing_extra_is_named_before_fitting(refused, study, no_fitting, monkeypatch, module, options, extra):
    monkeypatch.setitem(sys.modules, module, None)
    refused(re.escape(f'pip install ".[{extra}]"'), "run", study, *options)


def test_labels_of_other_patients(refused, study, tmp_path):
    (tmp_path / "labels.csv").write_text("sample,cluster\nA,1\nB,2\n")
    refused("labels.csv", "report", study, "--subtypes", tmp_path / "labels.csv")


def test_the_output_folder_is_checked_before_reading(cli, fitted, study, monkeypatch):
    monkeypatch.setattr("omitype.io.read", lambda *_, **__: pytest.fail("Reading began."))
    assert "--overwrite" in cli("fit", study, "-o", fitted.folder, expect=2).stderr
    assert "Cannot write to" in cli("fit", study, "-o", study / "mrna.tsv/out", expect=2).stderr
    assert "would be read as data" in cli("fit", study, "-o", study, expect=2).stderr
    outcome = cli("predict", fitted.folder / "model", study, "-o", fitted.folder, "--overwrite", expect=2)
    assert "never replaces" in outcome.stderr


def test_too_little_memory(refused, study, monkeypatch):
    monkeypatch.setattr("omitype.io.read", lambda *_, **__: np.empty(2**58, dtype=np.uint8))
    refused("not enough memory", "fit", study)


def test_a_file_cannot_send_codes_to_the_terminal(refused, study):
    refused(re.escape("?]0;title?"), "fit", study, "--truth", "\x1b]0;title\x07")

"""Whatever interrupts a command, the inputs and the earlier result stay as they were."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

import omitype

# The command with its fit already done. It gets a signal when subtypes.tsv has been written and the model has not.
SIGNALLED = """
import os, signal, sys, time
import omitype.workflows.run
from omitype.cli import main
from omitype.model import Model
number = int(sys.argv.pop())
omitype.workflows.run.fit_command = lambda *_: omitype.Result.load(sys.argv[-1])
signal.signal(signal.SIGINT, signal.default_int_handler)
Model.save = lambda *_: (os.kill(os.getpid(), number), time.sleep(60))
main()
"""


@pytest.fixture
def out(fitted, tmp_path):
    out = shutil.copytree(fitted.folder, tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    return out


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal(cli, study, quick, out, snapshot, name, status):
    inputs, before = snapshot(study), snapshot(out)
    words = ["fit", study, *quick, "--overwrite", "-o", out]
    number = str(int(getattr(signal, name)))
    done = subprocess.run([sys.executable, "-c", SIGNALLED, *words, number], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (status, "")
    assert snapshot(study) == inputs
    if name == "SIGKILL":
        assert snapshot(out).items() > before.items()
        cli(*words)
        assert snapshot(out).keys() == before.keys()
    else:
        assert snapshot(out) == before


def test_a_disk_that_fills_during_the_report(cli, study, quick, tmp_path, snapshot, monkeypatch, no_drawing):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("omitype.report.write_workbook", full)
    assert "No space left" in cli("run", study, *quick, "-o", tmp_path / "out", expect=2).stderr
    assert snapshot(tmp_path) == {}


@pytest.mark.parametrize("room", [100, 5000])
def test_writes_that_the_system_cuts_short(cli, study, quick, out, snapshot, room):
    resource = pytest.importorskip("resource")
    before, limits = snapshot(out), resource.getrlimit(resource.RLIMIT_FSIZE)
    result = omitype.Result.load(out)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(omitype.OmitypeError, match="Cannot write to"):
            result.save(out, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshot(out) == before


@pytest.mark.parametrize(
    ("broken", "part", "has_page"),
    [
        ("omitype.analysis.markers.topic.find_markers", "markers", True),
        ("omitype.analysis.characterisation._check_labels", "analysis", True),
        ("omitype.figures.chart.Chart.draw", "report", True),
        ("omitype.report.render_page", "report", False),
    ],
)
def test_a_failing_part_costs_neither_subtypes_nor_model(
    cli, study, quick, fitted, cohort, tmp_path, monkeypatch, request, broken, part, has_page
):
    if not broken.endswith("draw"):
        request.getfixturevalue("no_drawing")
    monkeypatch.setattr(broken, lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in cli("run", study, *quick, "-o", tmp_path, expect=1).stderr
    assert part in json.loads((tmp_path / "summary.json").read_text())["failed"]
    assert (tmp_path / "subtypes.tsv").read_text() == (fitted.folder / "subtypes.tsv").read_text()
    assert len(omitype.load(tmp_path / "model").predict(cohort)) == 60
    assert (tmp_path / "report.html").exists() == has_page


def test_an_interrupted_paper_preset_resumes_until_its_result_is_saved(cli, study, quick, tmp_path, monkeypatch):
    from omitype.methods.deep import checkpoint, training

    epochs, train_epoch = [], training.Training.train_epoch

    def interrupted_once(self, number, epoch):
        epochs.append(epoch)
        if epochs == [0, 1]:
            raise KeyboardInterrupt
        train_epoch(self, number, epoch)

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(training.Training, "train_epoch", interrupted_once)
    words = "fit", study, "--method", "mocss", "--preset", "paper", "--set", "parameters.epochs=2", "-k", 3
    cli(*words, "-o", tmp_path / "out", expect=130)
    assert [path.name for path in tmp_path.iterdir()] == ["out.omitype-checkpoint"]
    with monkeypatch.context() as full_disk:
        full_disk.setattr("omitype.results.saving.write_tsv", Mock(side_effect=OSError("No space left on device")))
        cli(*words, "-o", tmp_path / "out", expect=2)
    cli("fit", study, *quick, "-o", tmp_path / "out")
    assert (tmp_path / "out.omitype-checkpoint").exists()
    cli(*words, "-o", tmp_path / "out", "--overwrite")
    assert epochs == [0, 1, 1]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omitype import DILCR, MOCSS, InputError, OmitypeError, simulate
from omitype.methods.deep import checkpoint
from omitype.methods.deep.training import Training

VIEWS = simulate.cohort(40, 2, omics={"methylation": 30, "protein": 20}, missing_omics=0.1).views


@pytest.fixture
def epochs(monkeypatch):
    """Save after every epoch, count the epochs, and press Ctrl-C when `left` runs out."""
    counts, train_epoch = {"run": 0, "left": np.inf}, Training.train_epoch

    def counted(*arguments):
        if counts["left"] == 0:
            counts.update(run=0, left=np.inf)
            raise KeyboardInterrupt
        counts.update(run=counts["run"] + 1, left=counts["left"] - 1)
        train_epoch(*arguments)

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(Training, "train_epoch", counted)
    return counts


def interrupt(estimator, epochs, after):
    epochs["left"] = after
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(VIEWS)


@pytest.mark.parametrize(
    ("method", "parameters", "after"),
    [
        (MOCSS, {"preset": "paper", "epochs": 3, "batch_size": 32}, 2),
        (DILCR, {"preset": "paper", "epochs": 1, "clustering_epochs": 2}, 2),
        (DILCR, {"epochs": 4}, 2),
        (DILCR, {"epochs": 4}, 4),
        (DILCR, {"epochs": 4}, 13),
    ],
)
def test_a_resumed_fit_equals_an_uninterrupted_one(method, parameters, after, epochs, tmp_path):
    whole = method(2, **parameters).fit(VIEWS)
    n_epochs, path = epochs["run"], tmp_path / "new" / "state.safetensors"
    interrupt(method(2, checkpoint=path, **parameters), epochs, after)
    resumed = method(2, checkpoint=path, **parameters).fit(VIEWS)
    assert epochs["run"] == n_epochs - after
    np.testing.assert_array_equal(resumed.embedding_, whole.embedding_)
    np.testing.assert_array_equal(resumed.labels_, whole.labels_)
    pd.testing.assert_frame_equal(resumed.history_, whole.history_)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    ("changes", "views"),
    [({"random_state": 1}, VIEWS), ({"temperature": 0.5}, VIEWS), ({}, VIEWS | {"protein": VIEWS["protein"] ** 2})],
)
def test_other_settings_or_data_start_afresh(changes, views, epochs, tmp_path):
    estimator = MOCSS(2, epochs=4, checkpoint=tmp_path / "state")
    interrupt(estimator, epochs, 2)
    estimator.set_params(**changes).fit(views)
    assert epochs["run"] == 4


@pytest.mark.parametrize("method", [MOCSS, DILCR])
def test_an_output_folders_checkpoint_outlasts_training(method, epochs, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", np.inf)
    estimator = method(2, epochs=4, checkpoint=tmp_path / "out.omitype-checkpoint")
    first, n_epochs = estimator.fit(VIEWS).embedding_, epochs["run"]
    np.testing.assert_array_equal(estimator.fit(VIEWS).embedding_, first)
    assert epochs["run"] == n_epochs


def test_another_kind_of_file_is_never_replaced(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="is not a training checkpoint"):
        MOCSS(2, checkpoint=path).fit(VIEWS)
    assert path.read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_state(epochs, tmp_path, monkeypatch):
    def write_half(state, path, metadata):
        Path(path).write_bytes(b"half")
        raise OSError("No space left on device")

    estimator = MOCSS(2, epochs=4, checkpoint=tmp_path / "state")
    interrupt(estimator, epochs, 2)
    earlier = estimator.checkpoint.read_bytes()
    monkeypatch.setattr(checkpoint, "save_file", write_half)
    with pytest.raises(OmitypeError, match="No space left"):
        estimator.fit(VIEWS)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]

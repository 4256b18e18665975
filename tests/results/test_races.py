"""Several commands that save to one folder at once."""

import json
import os
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from omitype.core.errors import OmitypeError
from omitype.results.output import Destination, staging

NAMES = ["subtypes.tsv", "model/weights", "tables/a.tsv"]


def put(stage, names, author):
    for name in names:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).write_text(author)


def save(folder, author, overwrite=True, ready=lambda: None):
    with Destination(folder, "run", overwrite).staged({"author": author}) as stage:
        put(stage, NAMES, author)
        ready()


def author_of(folder):
    """Whose result the folder holds, which must be whole, unmixed and alone."""
    author = json.loads((folder / "summary.json").read_text())["author"]
    assert [(folder / name).read_text() for name in NAMES] == [author] * len(NAMES)
    assert not list(folder.parent.rglob(".*"))
    return author


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("exists", [False, True])
def test_saves_that_end_together_leave_one_whole_result(tmp_path, monkeypatch, exists, overwrite):
    move = staging._move
    monkeypatch.setattr(staging, "_move", lambda *paths: (move(*paths), time.sleep(0.001)))
    folder, barrier = tmp_path / "out", Barrier(4, timeout=30)
    if exists:
        folder.mkdir()
    with ThreadPoolExecutor(4) as pool:
        saves = {author: pool.submit(save, folder, author, overwrite, barrier.wait) for author in "abcd"}
    refusals = [str(each.exception()) for each in saves.values() if each.exception()]
    assert len(refusals) == (0 if overwrite else 3)
    assert all("already holds a result" in message for message in refusals)
    assert saves[author_of(folder)].exception() is None


def test_a_save_leaves_alone_one_that_is_still_writing(tmp_path):
    with Destination(tmp_path / "out", "run", True).staged({"author": "slow"}) as stage:
        put(stage, NAMES[:1], "slow")
        save(tmp_path / "out", "quick")
        save(tmp_path / "out", "quicker")
        put(stage, NAMES[1:], "slow")
    assert author_of(tmp_path / "out") == "slow"


def test_a_folder_that_stays_locked_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "WAIT_SECONDS", 0)
    with staging.sole_use(tmp_path), pytest.raises(OmitypeError, match="is held by another command"):
        Destination(tmp_path, "run")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_a_result_is_written_in_no_private_folder(tmp_path):
    """On Windows it would inherit that folder's permissions."""
    earlier = os.umask(0o022)
    try:
        with Destination(tmp_path / "out", "run").staged({}) as stage:
            assert {stat.S_IMODE(place.stat().st_mode) & 0o777 for place in (stage, stage.parent)} == {0o755}
    finally:
        os.umask(earlier)

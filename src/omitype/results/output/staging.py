"""A hidden folder in which a result is written, and the renames that put it in place.

A new output folder arrives in one rename. In an existing one, the earlier result's files move aside and the new
ones move in. The summary leaves first and arrives last, so a folder that has one is whole, and moves that a kill
cut short can be undone from what the hidden folder holds.

Two locks keep commands apart: one on the output folder while files move, and one on each hidden folder for as long
as its command lives. The system frees them when their process dies, so a kill never blocks a folder.
"""

import glob
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from omitype.results.output.record import ADDED_REPORT, SUMMARY, own_files, read_summary, stays_inside

WAIT_SECONDS = 300


class Staging:
    """`new` receives the result for `folder`; `old` exists from the first move on, and holds what moved aside."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self.root = folder, root
        self.new, self.old = root / "new", root / "old"

    @classmethod
    @contextmanager
    def create(cls, folder: Path) -> Iterator["Staging"]:
        """A hidden folder that lasts as long as the block."""
        staging = cls(folder, _nearest_existing(folder) / (_prefix(folder) + secrets.token_hex(6)))
        with _locked(_lock_of(staging.root), 0):
            try:
                # Not mkdtemp: on Windows, what is made in its folder stays private wherever it is moved.
                staging.new.mkdir(parents=True)
                yield staging
            finally:
                if not staging._is_half_moved():
                    shutil.rmtree(staging.root, ignore_errors=True)

    def become_folder(self) -> bool:
        """Arrive in one rename, unless the folder is there already or another command's gets there first."""
        if self.folder.exists():
            return False
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.new.rename(self.folder)
        except OSError:
            if not self.folder.exists():
                raise
            return False
        return True

    def exchange(self, arriving: Sequence[str], leaving: Sequence[str]) -> None:
        """Put the new files in place of the earlier result's, each in the order given. Call it in `sole_use`."""
        if leaving:
            _flush(self.new / name for name in arriving)
        try:
            self.old.mkdir()
            for name in leaving:
                _move(self.folder / name, self.old / name)
            for name in arriving:
                _move(self.new / name, self.folder / name)
        finally:
            self.undo()
        self._remove_empty_parents(leaving)

    def undo(self) -> None:
        """Bring the earlier result back if `exchange` began and did not end. This too may be cut short and repeated."""
        summary = self._waiting_summary()
        if summary is None or not self._is_half_moved():
            return
        arrived = [name for name in own_files(self.folder, summary) if not (self.new / name).exists()]
        for name in arrived:
            if (self.folder / name).is_file() and stays_inside(self.root, f"new/{name}"):
                _move(self.folder / name, self.new / name)
        self._remove_empty_parents(arrived)
        aside = [file.relative_to(self.old).as_posix() for file in self.old.rglob("*") if not file.is_dir()]
        for name in sorted(aside, key=lambda name: name in (SUMMARY, ADDED_REPORT)):
            if stays_inside(self.folder, name):
                _move(self.old / name, self.folder / name)
        shutil.rmtree(self.old)

    def _waiting_summary(self) -> dict[str, Any] | None:
        return read_summary(self.new / SUMMARY) or read_summary(self.new / ADDED_REPORT)

    def _is_half_moved(self) -> bool:
        return self.old.is_dir() and not self.old.is_symlink() and self._waiting_summary() is not None

    def _remove_empty_parents(self, names: Iterable[str]) -> None:
        for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.folder / parent).rmdir()


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Keep other commands from moving files in `folder`, and first clear up after those that were killed."""
    with ExitStack() as stack:
        if folder.is_dir():
            stack.enter_context(_locked(folder / ".omitype.lock", WAIT_SECONDS))
        for place in (folder, folder.parent):
            for root in list(place.glob(glob.escape(_prefix(folder)) + "*")):
                if root.is_dir() and not root.is_symlink():
                    _clear_if_abandoned(Staging(folder, root))
        yield


def _clear_if_abandoned(staging: Staging) -> None:
    with ExitStack() as stack:
        try:
            stack.enter_context(_locked(_lock_of(staging.root), 0))
        except (TimeoutError, PermissionError):  # Its command is still at work, or is another user's.
            return
        staging.undo()
        shutil.rmtree(staging.root, ignore_errors=True)


@contextmanager
def _locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold the lock whose file is `path`, and leave no file behind. Raises TimeoutError after waiting `seconds`."""
    from filelock import FileLock

    with FileLock(path, timeout=seconds):
        try:
            yield
        finally:
            # filelock tries again if the file that it has locked is gone. On Windows it removes the file itself.
            with suppress(OSError):
                path.unlink()


def _lock_of(root: Path) -> Path:
    """Beside the hidden folder, so that it is held before there is a folder to take for abandoned."""
    return root.with_name(f"{root.name}.lock")


def _prefix(folder: Path) -> str:
    return f".{folder.name}.omitype-partial-"


def _nearest_existing(folder: Path) -> Path:
    """A place on the same file system as `folder`, so that renames work."""
    return next(place for place in (folder, *folder.parents) if place.exists())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _flush(files: Iterable[Path]) -> None:
    """Have the new result on the disk before the earlier one goes."""
    for file in files:
        with file.open("ab") as stream:
            os.fsync(stream.fileno())

"""Locks between commands. The system frees them when their process dies, so a kill never blocks a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold the lock whose file is `path`, and leave no file behind. Raises TimeoutError after waiting `seconds`."""
    from filelock import FileLock

    with FileLock(path, timeout=seconds):
        try:
            yield
        finally:
            # filelock tries again if the file that it has locked is gone. On Windows it removes the file itself.
            with suppress(OSError):
                path.unlink()

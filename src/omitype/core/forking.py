"""Work in a copy of this process, for Python code that threads would only take turns at.

A fork starts at once and has all the data and modules. But it lacks the other threads, and any lock that they held
stays shut. So only a program that knows its threads, as the command line does, may allow it, and only on Linux.
"""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context, ContextVar
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

from omitype.core.errors import InputError
from omitype.core.progress import track

Item = TypeVar("Item")
Output = TypeVar("Output")

forks_allowed: ContextVar[bool] = ContextVar("forks_allowed", default=False)
_forks: ContextVar[tuple["Fork[Any]", ...]] = ContextVar("forks", default=())


def can_fork() -> bool:
    return forks_allowed.get() and sys.platform == "linux"


def n_running() -> int:
    """How many of the caller's forks are still at work."""
    return sum(fork.is_running() for fork in _forks.get())


class Fork(Generic[Output]):
    """A process that does some work, and leaves the outcome in a file without a name."""

    def __init__(self, work: Callable[[], Output], file: IO[bytes]) -> None:
        self._work, self._file = work, file
        # Not even a signal may unwind the fork into its parent's code, which would clear up the parent's files.
        self._id, mask = -1, signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            with warnings.catch_warnings():
                # Python warns of any other thread, even the idle ones of a numerical library.
                warnings.simplefilter("ignore", DeprecationWarning)
                self._id = os.fork()
        finally:
            if self._id == 0:
                try:
                    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent passes it on, with `stop`.
                    signal.signal(signal.SIGTERM, _unwind_once)
                    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                    self._serve()
                finally:
                    os._exit(0)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._has_ended = False

    def is_running(self) -> bool:
        return not self._ended(os.WNOHANG)

    def result(self) -> Output:
        """Wait for the outcome. If the fork broke, do the work here, where a fault has its traceback."""
        self._ended()
        with self._file, suppress(EOFError, pickle.UnpicklingError):
            self._file.seek(0)
            output, complaint = pickle.load(self._file)
            if complaint is not None:
                raise InputError(complaint)
            return output
        return self._work()

    def stop(self) -> None:
        if self.is_running():
            os.kill(self._id, signal.SIGTERM)
            self._ended()

    def _ended(self, options: int = 0) -> bool:
        try:
            self._has_ended = self._has_ended or os.waitpid(self._id, options)[0] != 0
        except ChildProcessError:  # Whoever started this program has the system clear up after its children.
            self._has_ended = True
        return self._has_ended

    def _serve(self) -> None:
        # The parent's progress bars, which stand in for its standard error, are drawn by a thread that is not here.
        sys.stderr = sys.__stderr__
        try:
            answer: tuple[object, str | None] = Context().run(self._work), None
        except InputError as error:
            answer = None, str(error)
        pickle.dump(answer, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()


def _unwind_once(number: int, frame: object) -> None:
    """A second signal must not cut short the clearing up of unpacked files."""
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


@contextmanager
def forked(work: Callable[[], Output], wanted: bool = True) -> Iterator[Fork[Output] | None]:
    """A fork that does `work` and ends with the block; or None, unless that is `wanted`, allowed and possible."""
    with ExitStack() as stack:
        fork = None
        if wanted and can_fork():
            with suppress(OSError):  # There is no room for the file or the process.
                fork = Fork(work, stack.enter_context(TemporaryFile()))
                stack.callback(fork.stop)
                stack.callback(_forks.reset, _forks.set((*_forks.get(), fork)))
        yield fork


@contextmanager
def shared_out(
    task: Callable[[Item], Output], items: Sequence[Item], description: str, n_forks: int
) -> Iterator[Iterator[Output]]:
    """Forks start on the items at once. This process joins in when it asks for the outputs, which come in order."""
    with TemporaryFile(buffering=0) as queue, ExitStack() as stack:
        # The processes share this file's position, so each place is read by just one of them.
        queue.write(b"".join(place.to_bytes(4) for place in range(len(items))))
        queue.seek(0)
        places = map(int.from_bytes, iter(partial(queue.read, 4), b""))

        def work() -> dict[int, Output]:
            return {place: task(items[place]) for place in places}

        def outputs() -> Iterator[Output]:
            done: dict[int, Output] = {}
            taken = -1
            for place in track(range(len(items)), description):
                if place > taken and (taken := next(places, len(items))) < len(items):
                    done[taken] = task(items[taken])
            for fork in filter(None, forks):
                done |= fork.result()
            # What is lacking was taken by a fork that broke.
            yield from (done.pop(place) if place in done else task(item) for place, item in enumerate(items))

        forks = [stack.enter_context(forked(work)) for _ in range(n_forks)]
        yield outputs()

"""Work in a copy of this process, for Python code that threads would only take turns at.

A fork starts at once and has all the data and modules. But it lacks the other threads, and any lock that they held
stays shut. So only a program that knows its threads, as the command line does, may allow it, and only on Linux.
"""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context, ContextVar
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

from omitype.core.errors import InputError

Output = TypeVar("Output")

forks_allowed: ContextVar[bool] = ContextVar("forks_allowed", default=False)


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


@contextmanager
def forked(work: Callable[[], Output], wanted: bool = True) -> Iterator[Fork[Output] | None]:
    """A fork that does `work` and ends with the block; or None, unless that is `wanted`, allowed and possible."""
    with ExitStack() as stack:
        fork = None
        if wanted and forks_allowed.get() and sys.platform == "linux":
            with suppress(OSError):  # There is no room for the file or the process.
                fork = Fork(work, stack.enter_context(TemporaryFile()))
                stack.callback(fork.stop)
        yield fork

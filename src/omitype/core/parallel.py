"""Independent tasks on this machine or a Dask cluster, with results that do not depend on where they run."""

import logging
import operator
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController

from omitype import __version__
from omitype.core.errors import InputError, ResourceError, import_extra
from omitype.core.forking import can_fork, n_running, shared_out
from omitype.core.progress import step, track

Item = TypeVar("Item")
Output = TypeVar("Output")

CONNECT_SECONDS = 10

_cluster: ContextVar[Any] = ContextVar("cluster", default=None)


def cores(jobs: int | None) -> int:
    """How many cores `jobs` stands for; None is all."""
    return min(jobs or sys.maxsize, cpu_count())


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Let `map_tasks` use `jobs` cores (None: all) in the block, and the Dask cluster at `scheduler` if given.

    Linear algebra between the tasks stays on one thread too, so that `jobs` is a true limit and changes no result.
    """
    import scipy.linalg  # noqa: F401  SciPy has its own BLAS, which can be limited only once loaded.

    with (
        _connection(scheduler),
        parallel_config(n_jobs=cores(jobs)),
        _thread_pools().limit(limits=1, user_api="blas"),
    ):
        yield


def map_tasks(
    task: Callable[[Item], Output],
    items: Sequence[Item],
    description: str,
    *,
    distribute: bool = False,
    processes: bool = False,
) -> list[Output]:
    """Apply `task` to each item, in order, on the workers that `workers` or `joblib.parallel_config` names.

    Each task computes on one thread: workers then do not oversubscribe the cores, and sums round alike
    whatever their number.

    Parameters
    ----------
    distribute
        Whether the tasks are worth sending to a cluster, if there is one. They must then be picklable and change
        nothing in place. Bind shared data into `task`, which travels once, and keep the items small.
    processes
        Whether such tasks are long enough to pay for starting processes here. Threads cost nothing to start, but
        take turns when the work is many small operations.
    """
    if distribute and (client := _cluster.get()) is not None:
        return _map_on_cluster(client, task, items, description)
    # joblib falls back to one job when it is told to prefer threads, unless it is given the number too.
    jobs = max(min(effective_n_jobs(None) - n_running(), len(items)), 1)
    with _thread_pools().limit(limits=1):
        calls = (delayed(_on_one_thread)(task, item) for item in items)
        parallel = Parallel(jobs, prefer="processes" if processes else "threads", return_as="generator", batch_size=1)
        return list(track(parallel(calls), description, len(items)))


def has_forks() -> bool:
    """Whether `map_beside` would use other cores."""
    return can_fork() and effective_n_jobs(None) > 1 and _cluster.get() is None


def map_beside(
    own: Callable[[], object], task: Callable[[Item], Output], items: Sequence[Item], description: str
) -> list[Output]:
    """Call `own` here while any forks start on the items, then join them. The tasks must change nothing in place."""

    def alone(item: Item) -> Output:
        with parallel_config(n_jobs=1):
            return _on_one_thread(task, item)

    n_forks = min(effective_n_jobs(None) - 1, len(items)) if has_forks() else 0
    with shared_out(alone, items, description, n_forks) as outputs:
        own()
        return list(outputs)


def _on_one_thread(task: Callable[[Item], Output], item: Item) -> Output:
    # OpenMP's limit belongs to the thread that sets it.
    with _thread_pools().limit(limits=1):
        return task(item)


def _thread_pools() -> ThreadpoolController:
    """The native thread pools. Finding them is slow, and only an import can add one."""
    return _thread_pools_after(len(sys.modules))


@lru_cache(maxsize=1)
def _thread_pools_after(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _connection(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    distributed = import_extra("distributed", "cluster", "--scheduler")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{scheduler}'. Give the address that `dask scheduler` prints."
        ) from error
    token, log = _cluster.set(client), logging.getLogger("distributed.client")
    log.addFilter(_is_no_error)
    try:
        with client:
            with step("Waiting for the cluster's first worker"), _explaining_loss():
                client.wait_for_workers(1)
                _require_omitype(client)
            yield
    finally:
        log.removeFilter(_is_no_error)
        _cluster.reset(token)


def _is_no_error(record: logging.LogRecord) -> bool:
    """Dask's client logs a traceback for a lost scheduler, which we report in one sentence."""
    return record.levelno < logging.ERROR


def _require_omitype(client: Any) -> None:
    """Ask with a function of Python's own, which a worker without omitype can run."""
    for worker, found in client.run(pkgutil.resolve_name, "omitype:__version__", on_error="return").items():
        if found != __version__ and not isinstance(found, OSError):  # One that has just died gets no tasks.
            raise _unfit_worker(f"The Dask worker at {worker}", found)


def _unfit_worker(worker: str, found: object) -> ResourceError:
    problem = f"has omitype {found}" if isinstance(found, str) else f"cannot load omitype ({found})"
    return ResourceError(
        f"{worker} {problem}. Start every worker from an environment with omitype {__version__}, or leave out "
        "--scheduler."
    )


@contextmanager
def _explaining_loss() -> Iterator[None]:
    """Tasks open no files, so an OSError here is the connection's."""
    from distributed.client import ClosedClientError

    try:
        yield
    except (CancelledError, ClosedClientError, OSError) as error:
        raise ResourceError(
            "The connection to the Dask scheduler was lost. Start the cluster again and repeat the command, or leave "
            "out --scheduler."
        ) from error


def _map_on_cluster(
    client: Any, task: Callable[[Item], Output], items: Sequence[Item], description: str
) -> list[Output]:
    """joblib's Dask backend scatters shared data, which dies with its worker. The scheduler can redo a task."""
    import cloudpickle
    from distributed import KilledWorker

    # Pickled, the work passes through a scheduler that lacks omitype, and an item reaches the task as it is: Dask
    # would look inside tuples and lists for work of its own.
    work = cloudpickle.dumps(partial(_on_cluster_worker, task=task))
    pickled = [cloudpickle.dumps(item) for item in items]
    try:
        with _explaining_loss():
            shared = client.submit(cloudpickle.loads, work, pure=False)
            futures = client.map(operator.call, [shared] * len(items), pickled, pure=False)
            return [future.result() for future in track(futures, description)]
    except KilledWorker as error:
        raise ResourceError(f"{description}: the cluster's workers keep dying. Give each more memory.") from error
    except ImportError as error:
        raise _unfit_worker("A Dask worker", error) from error


def _on_cluster_worker(item: bytes, task: Callable[[Any], Output]) -> Output:
    import cloudpickle

    # Never restored: the worker's other threads may be in the middle of a task.
    _thread_pools().limit(limits=1)
    return task(cloudpickle.loads(item))

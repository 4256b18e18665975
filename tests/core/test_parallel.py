import io
import os
import socket
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import omitype
from omitype import simulate
from omitype.core import parallel
from omitype.core.errors import OmitypeError
from omitype.core.parallel import map_tasks, workers
from omitype.core.progress import show_progress, step, track


def native_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info()}


def test_tasks_keep_their_order_and_one_thread_each():
    import sklearn.cluster  # noqa: F401  It brings OpenMP.

    with threadpool_limits(2):
        before = native_threads()
        with workers(2):
            assert map_tasks(abs, range(0, -50, -1), "") == list(range(50))
            assert map_tasks(native_threads, range(4), "") == [{1}] * 4
        assert native_threads() == before


def test_two_jobs_work_at_the_same_time(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    meeting = threading.Barrier(2, timeout=60)
    with workers(2):
        assert sorted(map_tasks(lambda _: meeting.wait(), range(2), "")) == [0, 1]


def test_tasks_within_a_task_start_no_further_threads():
    def inner(_):
        return set(map_tasks(lambda _: threading.get_ident(), range(4), "")) == {threading.get_ident()}

    with workers(2):
        assert all(map_tasks(inner, range(2), ""))


def test_one_job_starts_no_thread():
    with workers(1):
        assert set(map_tasks(lambda _: threading.get_ident(), range(8), "")) == {threading.get_ident()}


def test_progress_shows_on_a_terminal_only(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (False, True):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", stream)
        with show_progress(), step("Fitting"):
            assert list(track(range(3), "Reading [/b].tsv")) == [0, 1, 2]
        assert ("Reading [/b].tsv" in stream.getvalue()) if is_terminal else stream.getvalue() == ""


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(OmitypeError, match=r"--scheduler needs the 'cluster' extra"), workers(1, "tcp://127.0.0.1:1"):
        pass


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(OmitypeError, match="No Dask scheduler answers at"), workers(1, address):
            pass


def local_cluster(folder, **options):
    return pytest.importorskip("distributed").LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(folder),
        silence_logs=50,
        **options,
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    threads = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    with local_cluster(tmp_path_factory.mktemp("dask"), n_workers=2, threads_per_worker=2, env=threads) as running:
        yield running


@contextmanager
def workers_with_module(cluster, module):
    """Have the workers find `module` in place of omitype; None cannot be imported."""

    def replace():
        sys.kept = {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "omitype"}
        sys.modules["omitype"] = module

    def restore():
        del sys.modules["omitype"]
        sys.modules.update(sys.kept)

    with pytest.importorskip("distributed").Client(cluster, set_as_default=False) as client:
        client.run(replace)
        try:
            yield
        finally:
            client.run(restore)


@pytest.mark.parametrize(
    ("module", "words"), [(None, "cannot load omitype"), (SimpleNamespace(__version__="0.0"), "has omitype 0.0")]
)
def test_a_worker_without_this_omitype_is_named_before_any_work(cluster, module, words):
    refusal = pytest.raises(OmitypeError, match=rf"worker at tcp://127\.0\.0\.1:\d+ {words}.*Start every worker")
    with workers_with_module(cluster, module), refusal, workers(1, cluster.scheduler_address):
        pass


def test_so_is_one_that_comes_later(cluster):
    refusal = pytest.raises(OmitypeError, match="A Dask worker cannot load omitype")
    with workers(1, cluster.scheduler_address), workers_with_module(cluster, None), refusal:
        map_tasks(abs, [1, 2], "", distribute=True)


@pytest.mark.parametrize("during_a_step", [True, False])
def test_a_lost_scheduler_is_one_message(tmp_path, monkeypatch, during_a_step):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 2)
    with local_cluster(tmp_path, n_workers=1, processes=False, protocol="tcp") as doomed:

        def close_then_track(futures, *_):
            doomed.close()
            return futures

        with pytest.raises(OmitypeError, match="scheduler was lost"), workers(1, doomed.scheduler_address):
            if during_a_step:
                monkeypatch.setattr(parallel, "track", close_then_track)
            else:
                doomed.close()
            map_tasks(time.sleep, [0.2] * 50, "", distribute=True)


def test_a_cluster_gets_shared_data_once_and_uses_one_thread_a_task(cluster):
    sent = []

    class Shared:
        def __reduce__(self):
            sent.append(1)
            return np.arange, (10,)

    def task(shared, item):
        from threadpoolctl import threadpool_info

        return shared[item[1]], {pool["num_threads"] for pool in threadpool_info()}, os.getpid()

    with workers(1, cluster.scheduler_address):
        outcomes = map_tasks(partial(task, Shared()), [(abs, n) for n in range(10)], "", distribute=True)
        assert map_tasks(lambda _: os.getpid(), [0], "") == [os.getpid()]
    values, threads, processes = zip(*outcomes, strict=True)
    assert (values, threads, sent) == (tuple(range(10)), ({1},) * 10, [1])
    assert os.getpid() not in processes


def test_a_cluster_gives_the_same_subtypes_even_if_a_worker_dies(cluster, monkeypatch, tmp_path):
    cohort = simulate.cohort(n_patients=60, n_subtypes=3, omics={"mrna": 60, "mirna": 30}, separation=4, seed=1)
    alone = omitype.fit(cohort, jobs=1)
    on_worker, marker = parallel._on_cluster_worker, str(tmp_path / "died")

    def dying_once(item, task):
        try:
            os.mkdir(marker)  # noqa: PTH102
        except FileExistsError:
            return on_worker(item, task)
        os._exit(9)

    monkeypatch.setattr(parallel, "_on_cluster_worker", dying_once)
    spread = omitype.fit(cohort, scheduler=cluster.scheduler_address)
    assert (tmp_path / "died").exists()
    pd.testing.assert_frame_equal(spread.subtypes, alone.subtypes, check_exact=True)
    pd.testing.assert_frame_equal(spread.tables["k_evidence"], alone.tables["k_evidence"], check_exact=True)

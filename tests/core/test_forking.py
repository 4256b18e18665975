import os
import signal
import sys
import time

import pytest

from omitype.core.errors import InputError
from omitype.core.forking import forked, forks_allowed, n_running, shared_out
from omitype.core.parallel import map_beside, workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")


@pytest.fixture
def allowed():
    token = forks_allowed.set(True)
    yield
    forks_allowed.reset(token)


def test_a_library_call_never_forks():
    with forked(os.getpid) as fork:
        assert fork is None


def test_the_work_is_done_elsewhere(allowed):
    with forked(os.getpid) as fork:
        assert fork.result() != os.getpid()


def test_bad_input_keeps_its_message(allowed):
    def refuse():
        raise InputError(f"line {os.getpid()}")

    with forked(refuse) as fork, pytest.raises(InputError, match=r"line \d+") as raised:
        fork.result()
    assert str(raised.value) != f"line {os.getpid()}"


@pytest.mark.parametrize("mishap", [lambda: 1 / 0, lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: lambda: 0])
def test_the_work_of_a_fork_that_breaks_is_done_here(allowed, mishap):
    parent = os.getpid()
    with forked(lambda: "here" if os.getpid() == parent else mishap()) as fork:
        assert fork.result() == "here"


def test_no_fork_outlives_its_block(allowed):
    with forked(lambda: time.sleep(600)) as fork:
        assert fork.is_running()
    assert not fork.is_running()


@pytest.mark.parametrize("n_forks", [0, 1, 3])
def test_shared_items_come_back_in_order(allowed, n_forks):
    with shared_out(abs, range(0, -200, -1), "", n_forks) as outputs:
        assert list(outputs) == list(range(200))


def test_the_items_of_a_fork_that_dies_are_not_lost(allowed):
    parent = os.getpid()
    with shared_out(lambda item: item if os.getpid() == parent else os._exit(1), range(5), "", 1) as outputs:
        while n_running():
            time.sleep(0.01)
        assert list(outputs) == list(range(5))


def test_one_job_starts_no_fork(allowed):
    done = []
    with workers(1):
        assert map_beside(lambda: done.append(n_running()), lambda _: os.getpid(), range(3), "") == [os.getpid()] * 3
    assert done == [0]

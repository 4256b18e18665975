import os
import signal
import sys
import time

import pytest

from omitype.core.errors import InputError
from omitype.core.forking import forked, forks_allowed
from omitype.core.parallel import cores, side_by_side, workers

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


@pytest.mark.parametrize("jobs", [1, 2])
def test_side_by_side_forks_only_with_a_core_to_spare(allowed, jobs):
    done = []
    with workers(jobs):
        where = side_by_side(os.getpid, lambda: done.append(os.getpid()))
    assert done == [os.getpid()]
    assert (where == os.getpid()) == (cores(jobs) == 1)

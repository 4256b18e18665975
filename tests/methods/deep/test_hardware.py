"""The choice of device, with PyTorch's own errors in place of a GPU."""

from unittest.mock import Mock

import pytest
import torch

from omitype import MOCSS, InputError, OmitypeError, simulate
from omitype.methods.deep import hardware
from omitype.methods.deep.training import Training

COHORT = simulate.cohort(30, 2, omics={"methylation": 20, "protein": 20})
TOO_OLD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpu(monkeypatch):
    """A GPU that the driver reports, and whose first operation raises `side_effect`, if set."""
    first_operation, ones = Mock(), torch.ones

    def ones_anywhere(*size, device=None, **options):
        if device == "cuda":
            first_operation()
        return ones(*size, **options)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones_anywhere)
    hardware._gpu_serves.cache_clear()
    yield first_operation
    hardware._gpu_serves.cache_clear()


def test_a_gpu_that_computes_is_used_unless_the_cpu_is_asked_for(gpu):
    assert hardware.choose_device("cpu").type == "cpu"
    gpu.assert_not_called()
    assert hardware.choose_device("auto").type == hardware.choose_device("cuda").type == "cuda"


@pytest.mark.parametrize("kind", [RuntimeError, torch.cuda.DeferredCudaCallError])
def test_a_gpu_that_this_build_cannot_use_gives_way_to_the_cpu(gpu, kind, caplog):
    gpu.side_effect = kind(f"{TOO_OLD}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
    assert hardware.choose_device("auto").type == hardware.choose_device("auto").type == "cpu"
    (warning,) = caplog.messages
    assert warning.startswith("Training on the CPU")
    assert warning.endswith(f"({TOO_OLD}).")
    with pytest.raises(InputError, match=r"no kernel image.*Use --device cpu"):
        hardware.choose_device("cuda")


@pytest.mark.parametrize(
    ("error", "expected", "words"),
    [
        (torch.cuda.OutOfMemoryError("Tried to allocate 2 GiB"), OmitypeError, "GPU ran out of memory. Use --device"),
        (RuntimeError("CUDA error: out of memory"), OmitypeError, "GPU ran out of memory"),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED"), OmitypeError, "GPU ran out of memory"),
        (RuntimeError("shapes differ"), RuntimeError, "shapes differ"),
    ],
)
def test_a_full_gpu_is_one_message_and_other_faults_stay_faults(monkeypatch, error, expected, words):
    monkeypatch.setattr(Training, "train_epoch", Mock(side_effect=error))
    with pytest.raises(expected, match=words):
        MOCSS(2, device="cpu").fit(COHORT.views)


def test_full_main_memory_is_a_memory_error():
    with pytest.raises(MemoryError), hardware.explaining_full_memory():
        torch.empty(2**60, dtype=torch.uint8)

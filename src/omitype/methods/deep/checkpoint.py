"""The state of a training run, in one safetensors file."""

import hashlib
import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from omitype import __version__
from omitype.core.errors import InputError, OmitypeError
from omitype.methods.deep.inputs import Batch

SECONDS_BETWEEN_SAVES = 60.0
KEY = "omitype_checkpoint"

logger = logging.getLogger(__name__)


class Checkpoint:
    """A file that belongs to one run, which is identified by a hash of its data and settings."""

    def __init__(self, path: Path, inputs: Batch, settings: str) -> None:
        self.path = path
        self._partial = path.with_name(f"{path.name}.partial")
        digest = hashlib.sha256(f"{__version__} {settings}".encode())
        for tensor in [*inputs.views, inputs.present]:
            digest.update(tensor.cpu().numpy().data)
        self._key = digest.hexdigest()
        self._saved_at = time.monotonic()

    def load(self) -> dict[str, Tensor] | None:
        """This run's state, if it has been saved. Another run's is left to be replaced."""
        if not self.path.exists():
            return None
        if (key := self._stored_key()) is None:
            raise InputError(f"{self.path} is not a training checkpoint. Remove it, or name another file.")
        if key != self._key:
            logger.warning("%s is from other data or settings; training starts afresh.", self.path)
            return None
        logger.info("Resuming training from %s.", self.path)
        return load_file(self.path)

    @property
    def awaits_result(self) -> bool:
        """Whether this is an output folder's checkpoint, which outlasts training and goes when the result is saved."""
        return self.path.suffix == ".omitype-checkpoint"

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES

    def save(self, state: Mapping[str, Tensor]) -> None:
        """Replace the file in one step, so that an interruption leaves the earlier state."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            save_file(
                {name: tensor.contiguous() for name, tensor in state.items()}, self._partial, metadata={KEY: self._key}
            )
            with self._partial.open("r+b") as written:
                os.fsync(written)
            self._partial.replace(self.path)
        except (OSError, SafetensorError) as error:
            raise OmitypeError(
                f"The checkpoint {self.path} cannot be written ({error}). Free some space, or choose another folder."
            ) from error
        finally:
            if self._partial.is_file():
                self._partial.unlink()
        self._saved_at = time.monotonic()

    def remove(self) -> None:
        """Delete this run's files."""
        if self._stored_key() == self._key:
            self.path.unlink()
        if self._partial.is_file():
            self._partial.unlink()

    def _stored_key(self) -> str | None:
        try:
            with safe_open(self.path, framework="pt") as stored:
                return (stored.metadata() or {}).get(KEY)
        except (OSError, SafetensorError):
            return None

"""`omitype revise`."""

from omitype.workflows.revise.command import revise, revise_command

__all__ = ["revise", "revise_command"]

"""Several methods, and each omics alone, on the same patients and the same k."""

from omitype.workflows.compare.command import compare, compare_command

__all__ = ["compare", "compare_command"]

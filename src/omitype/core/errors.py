"""Errors that the user can mend. The command line prints them without a traceback and exits with 2."""

from importlib import import_module
from types import ModuleType


class OmitypeError(Exception):
    """A problem whose message says where it is, what it is and how to fix it."""


class InputError(OmitypeError, ValueError):
    """A file, table or option cannot be used as given."""


class FitError(OmitypeError):
    """A method cannot fit this cohort with these settings."""


class ResourceError(OmitypeError):
    """The GPU or the cluster gave out. The cohort and the method are not at fault."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or name the extra that provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise OmitypeError(
            f"{purpose} needs the '{extra}' extra. In omitype's folder, run: pip install \".[{extra}]\""
        ) from error

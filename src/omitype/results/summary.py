"""The part of summary.json that every command shares."""

import platform
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omitype import __version__
from omitype.core.notices import Notice
from omitype.methods.registry import METHODS
from omitype.results.output.record import plain
from omitype.workflows.settings import Settings

if TYPE_CHECKING:
    from omitype.analysis import Findings
    from omitype.methods.description import Description

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "torch")


def summarise(
    command: str,
    settings: Settings,
    *,
    arguments: Sequence[str | Path] = (),
    method: str | None = None,
    description: "Description | None" = None,
    notices: Iterable[Notice] = (),
    checksums: Mapping[str, str] | None = None,
    **facts: Any,
) -> dict[str, Any]:
    """A summary with every key that the report reads.

    Parameters
    ----------
    arguments
        The words of the command line that are not settings or the output folder, such as the inputs.
    method, description
        The method that found the subtypes, if one did, and its estimator's account of itself.
    facts
        `k`, `n_samples`, `subtypes_supported`, `survival_p`, `skipped`, `failed`, and any of the command's own.
    """
    entry = METHODS.get(method or "")
    words = ["omitype", command, *map(str, arguments), *settings.as_options(), "-o", "OUT"]
    libraries = {name: version(name) for name in (*_LIBRARIES, *(["umap-learn"] if settings.umap else []))}
    summary = {
        "command": command,
        "command_line": shlex.join(words),
        "method": method,
        "method_title": entry.title if entry else None,
        "method_description": description.clustering if description else None,
        "method_on_missing_omics": description.missing_omics if description else None,
        "citations": description.citations if description else (),
        "k": None,
        "k_chosen_automatically": False,
        "n_samples": None,
        "subtypes_supported": None,
        "null_p": None,
        "survival_p": None,
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json"),
        "parameters": {},
        "versions": {"omitype": __version__, "python": platform.python_version(), **libraries},
        "checksums": checksums or {},
        "notices": [asdict(notice) for notice in dict.fromkeys(notices)],
        "skipped": {},
        "failed": {},
    }
    return plain(summary | facts)


def facts_of_findings(findings: "Findings") -> dict[str, Any]:
    """The entries of a summary that come from the analyses."""
    main_test = {} if findings.survival_p is None else findings.tables["survival_tests"].iloc[0].to_dict()
    return {
        "survival_p": findings.survival_p,
        "survival_endpoint": main_test.get("endpoint"),
        "survival_p_is_bound": main_test.get("p_is_bound"),
        "skipped": findings.skipped,
        "failed": findings.failed,
    }

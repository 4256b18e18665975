"""summary.json as the record of a result: which command made it, and which files are its own."""

import json
from collections.abc import Mapping
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from omitype.core.errors import InputError
from omitype.core.plain import plain

FORMAT_VERSION = 1
SUMMARY = "summary.json"
# The summary of a report that was added to a fit's folder, where summary.json is the fit's.
ADDED_REPORT = "report.json"


def read_summary(path: Path) -> dict[str, Any] | None:
    """The summary at `path`, or None if there is none that omitype wrote."""
    try:
        summary = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    expected = {"format_version": int, "command": str, "files": list}
    if not isinstance(summary, dict) or not all(isinstance(summary.get(key), kind) for key, kind in expected.items()):
        return None
    if summary["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer omitype. Upgrade omitype, or use another folder.")
    return summary


def write_summary(path: Path, summary: Mapping[str, Any]) -> None:
    """Write strict JSON that lists every other file in and below the same folder."""
    files = sorted(file.relative_to(path.parent).as_posix() for file in path.parent.rglob("*") if file.is_file())
    record = {"format_version": FORMAT_VERSION, **summary, "files": files}
    path.write_text(json.dumps(plain(record), indent=2) + "\n", encoding="utf-8")


def own_files(folder: Path, summary: Mapping[str, Any]) -> list[str]:
    """The files that a summary lists. Anyone can edit a summary, so none that leads out of `folder` is believed."""
    return [name for name in summary["files"] if isinstance(name, str) and stays_inside(folder, name)]


def stays_inside(folder: Path, name: str) -> bool:
    """Whether the relative path `name` lies below `folder`, through no link to a folder."""
    strictest = PureWindowsPath(name)
    if not strictest.parts or strictest.anchor or ".." in strictest.parts or "\0" in name:
        return False
    parent = (folder / name).parent
    return parent.resolve() == folder.resolve() / PurePath(name).parent

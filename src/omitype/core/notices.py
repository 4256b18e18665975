"""What was dropped, imputed or assumed, carried along to the summary and the report."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal


@dataclass(frozen=True)
class Notice:
    """One sentence for the user. A caution may change how the result should be read."""

    message: str
    level: Literal["info", "caution"] = "info"


def examples(names: Iterable[object], limit: int = 3) -> str:
    """Quote the first few names, for a message."""
    first = [f"'{name}'" for name in islice(names, limit + 1)]
    return ", ".join(first[:limit]) + (", ..." if len(first) > limit else "")

"""The block that opens a page: a card for each subtype."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Line(NamedTuple):
    """Some words on a card, after a quieter `lead` such as "Higher"."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Trait:
    """One row of every card. `lines` are by subtype; one without any says `otherwise`. `section` has the evidence."""

    label: str
    section: str
    lines: Mapping[str, Sequence[Line]]
    otherwise: str = "Nothing clear"


@dataclass(frozen=True)
class Cards:
    """`sizes` says, for each subtype in order, how many patients it has. The cards stand at the top of the page."""

    title: str
    sizes: Mapping[str, str]
    traits: Sequence[Trait]
    note: str = ""
    verdict: str = ""

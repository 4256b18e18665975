"""What a section is made of. Blocks hold plain text; only the templates make HTML, and they escape it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from omitype.figures.chart import Chart, Tables, has, records, where
from omitype.report.cards import Cards


class SubtypeCell(str):
    """A subtype's name in a table, to be shown with its colour, and with `below` on a second line."""

    below: str

    def __new__(cls, name: object, below: str = "") -> "SubtypeCell":
        subtype = super().__new__(cls, name)
        subtype.below = below
        return subtype


class Strong(str):
    """A cell to be shown in bold."""


class Indented(str):
    """A row's label under a `Strong` one."""


class Citation(str):
    """Among the sentences of Methods, a work to list under References."""


@dataclass(frozen=True)
class Text:
    """A paragraph. `missing` says what to supply, and `code` is to be copied."""

    text: str
    style: Literal["plain", "caution", "missing", "heading", "code"] = "plain"


@dataclass(frozen=True)
class Items:
    """A list; folded away under `folded`, if that is given."""

    items: Sequence[str]
    folded: str = ""


@dataclass(frozen=True)
class Table:
    """Rows of finished text. `align` has an l or an r for the first columns; the rest are numbers.

    The reader can copy any table, and can search, sort and export one that is `searchable`.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    sources: Sequence[str]
    note: str = ""
    align: str = "l"
    folded: bool = False
    searchable: bool = False


@dataclass(frozen=True)
class DataTable:
    """All the rows of the result's table `source`, to search, sort and export. They are read from its download.

    `columns` gives the titles of those to show, if the table has them. A row opens to the genes in the column `opens`.
    """

    title: str
    source: str
    columns: Mapping[str, str]
    note: str = ""
    opens: str = ""


@dataclass(frozen=True)
class FeatureSearch:
    """A box that looks features up in `packed`, the compact form of the table `source`.

    `repack` packs a share of the rows instead, for a page that would be too large.
    """

    packed: Sequence[bytes]
    repack: Callable[[float], Sequence[bytes]]
    source: str
    note: str


@dataclass(frozen=True)
class PatientSearch:
    """A box that looks patients up in the table `source`."""

    source: str


@dataclass(frozen=True)
class Level:
    """A level of the tree: its groups with their sizes, the two that are `new`, and what is known of their split."""

    groups: Sequence[tuple[str, int]]
    new: Sequence[str]
    sentences: Sequence[str]
    is_reported: bool


@dataclass(frozen=True)
class Levels:
    """Levels to step through."""

    levels: Sequence[Level]


@dataclass(frozen=True)
class Explorer:
    """The interactive embedding, as the data that its script reads."""

    data: Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """A sentence for the top of the page.

    One that `leads` stands in its section, where it is yielded. At the top it is folded away, unless it is a caution.
    """

    text: str
    is_caution: bool = False
    leads: bool = False


@dataclass(frozen=True)
class Details:
    """Blocks folded away under a title. They open without JavaScript, and are printed open."""

    title: str
    blocks: Sequence["Block"]


Interactive = Explorer | DataTable | FeatureSearch | PatientSearch | Levels
Block = Text | Items | Table | Chart | Finding | Details | Cards | Interactive


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    """These blocks in order, with the contents of each `Details` in its place."""
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Details) else [block]


def failure_of(part: str, why: str) -> str:
    return f"The part '{part}' failed, and is missing from this report. {why}"


@dataclass(frozen=True)
class Results:
    """What a page is written from."""

    tables: Tables
    summary: Mapping[str, Any]

    def has(self, *names: str) -> bool:
        return has(self.tables, *names)

    def rows(self, name: str, **wanted: object) -> list[Any]:
        """A table's rows as named tuples, where its columns have these values; none if it is absent."""
        return records(where(self.tables, name, **wanted))

    def missing(self, part: str, otherwise: str) -> Text:
        """What to supply for a part that has no tables, or why it failed."""
        if why := self.summary.get("failed", {}).get(part):
            return Text(failure_of(part, why), "caution")
        return Text(self.summary.get("skipped", {}).get(part, otherwise), "missing")


@dataclass(frozen=True)
class Section:
    """`guide` says in a sentence how to read it. A section that yields no blocks is left out.

    One that yields only `Results.missing` takes a single line. All but the first are folded, unless `opened`.
    """

    name: str
    title: str
    guide: str
    build: Callable[[Results], Iterable[Block]]
    opened: bool = False

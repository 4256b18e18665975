"""The sections as one HTML page that needs no other file and can make no request."""

import json
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from omitype import __version__
from omitype.figures.chart import Chart, colours_of
from omitype.figures.style import PAGE
from omitype.report import assets
from omitype.report.attachments import MOST_BYTES, Attachment, attach, packed, sources_of
from omitype.report.blocks import (
    Block,
    DataTable,
    Details,
    FeatureSearch,
    Finding,
    PatientSearch,
    Results,
    Section,
    Table,
    Text,
    failure_of,
    unfolded,
)
from omitype.report.cards import Cards
from omitype.report.figure_files import Rendered

_FOR_SMALL_FILES, _SMALLEST_LOOK_UP = 300_000, 1_000_000


@dataclass(frozen=True)
class Heading:
    """The top of a page: `facts` are (label, value) pairs, and `warning` comes before all else."""

    title: str
    facts: Sequence[tuple[str, str]]
    warning: str = ""


def render_page(
    heading: Heading,
    sections: Mapping[Section, Sequence[Block]],
    results: Results,
    figures: Mapping[str, Rendered],
    table_stems: Mapping[str, str],
    failures: Sequence[str],
    files: Sequence[Path] = (),
) -> str:
    """The page, holding as many of `files` as fit."""
    findings = [
        (section, block)
        for section, blocks in sections.items()
        for block in unfolded(blocks)
        if isinstance(block, Finding)
    ]
    counters: dict[type, Iterator[int]] = {Chart: count(1), Table: count(1)}
    notices = results.summary.get("notices", ())
    blocks = [block for own in sections.values() for block in unfolded(own)]

    def files_of(*kinds: Any) -> list[Path]:
        stems = {table_stems.get(block.source) for block in blocks if isinstance(block, kinds)}
        return [file for file in files if file.suffix == ".tsv" and file.stem in stems]

    held_already = files_of(FeatureSearch)
    offered = [file for file in files if file not in held_already]
    render = partial(
        _environment().get_template("page.html.jinja").render,
        heading=heading,
        study=_study(results.summary),
        anonymous=bool(results.summary.get("settings", {}).get("anonymous")),
        names_patients=any("sample" in table for table in results.tables.values()),
        tables=results.tables,
        files=[file.name for file in offered],
        sections={section: shown for section, blocks in sections.items() if (shown := _number(blocks, counters))},
        absent=[section for section, blocks in sections.items() if _lacks_input(blocks)],
        cautions=[(None, notice["message"]) for notice in notices if notice["level"] == "caution"]
        + [(section, finding.text) for section, finding in findings if finding.is_caution],
        cards=[block for blocks in sections.values() for block in blocks if isinstance(block, Cards)],
        findings=[(section, each.text) for section, each in findings if not (each.is_caution or each.leads)],
        further=[(section, each.text) for section, each in findings if each.leads and not each.is_caution],
        failures=[*failures, *(failure_of(part, why) for part, why in results.summary.get("failed", {}).items())],
        figures=figures,
        table_stems=table_stems,
        colours=colours_of(results.tables) if results.has("subtypes") else {},
        full_width=PAGE,
        style=assets.style(),
        script=assets.script(),
        script_hash=b64encode(sha256(assets.script().encode()).digest()).decode(),
        version=__version__,
    )
    needed = {file.name: Attachment.of(file) for file in files_of(DataTable, PatientSearch)}
    searches = [block for block in blocks if isinstance(block, FeatureSearch)]
    features = searches[0].packed if searches else ()
    room = MOST_BYTES - len(render(attached=needed, features=features).encode(errors="replace"))
    if searches and room < 0:
        features, room = _within(searches[0], room)
    others = attach([file for file in offered if file.name not in needed], room)
    return render(attached=needed | others, features=features)


def _within(search: FeatureSearch, room: int) -> tuple[Sequence[bytes], int]:
    """The look-up cut down to fit, unless the rest is too large anyway, and the room that it leaves."""

    def size(parts: Sequence[bytes]) -> int:
        return sum(map(len, parts)) * 4 // 3

    allowed, features, share = size(search.packed) + room - _FOR_SMALL_FILES, search.packed, 1.0
    while size(features) > allowed > _SMALLEST_LOOK_UP and share > 0.05:
        share *= 0.95 * allowed / size(features)
        features = search.repack(share)
    return features, room + size(search.packed) - size(features)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("omitype.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "base64": lambda content: b64encode(content).decode(),
        "packed": lambda data: packed(json.dumps(data, separators=(",", ":"), allow_nan=False).encode()),
        "sources": sources_of,
    }
    environment.tests["numbers"] = lambda column: pd.api.types.is_numeric_dtype(column) and column.dtype != bool
    return environment


def _study(summary: Mapping[str, Any]) -> str:
    """The study's name and date. Earlier versions recorded neither."""
    day = date.fromisoformat(summary["date"]) if summary.get("date") else date.today()
    when = f"{'' if summary.get('date') else 'page written '}{day.day} {day:%B %Y}"
    return f"{summary.get('study') or 'Unnamed study'} · {when}"


def _number(blocks: Sequence[Block], counters: Mapping[type, Iterator[int]]) -> list[tuple[Any, Any]]:
    """The blocks that stand in a section, each with its number through the page or, if it folds, its own blocks."""
    numbered: list[tuple[Any, Any]] = []
    for block in blocks:
        if isinstance(block, Details):
            if inside := _number(block.blocks, counters):
                numbered.append((block, inside))
        elif not isinstance(block, Finding | Cards):
            numbered.append((block, next(counters[type(block)]) if type(block) in counters else 0))
        elif isinstance(block, Finding) and block.leads:
            numbered.append((Text(block.text, "caution" if block.is_caution else "plain"), 0))
    return numbered


def _lacks_input(blocks: Sequence[Block]) -> bool:
    return len(blocks) == 1 and isinstance(blocks[0], Text) and blocks[0].style == "missing"

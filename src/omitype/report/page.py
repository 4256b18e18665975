"""The sections as one HTML page that needs no other file and can make no request."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from omitype import __version__
from omitype.figures.chart import Chart, colours_of
from omitype.figures.style import PAGE
from omitype.report.blocks import Block, Details, Finding, Results, Section, Table, Text, failure_of, unfolded
from omitype.report.cards import Cards
from omitype.report.figure_files import Rendered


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
) -> str:
    environment = Environment(
        loader=PackageLoader("omitype.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    assets = files("omitype.report") / "templates"
    script = (assets / "report.js").read_text(encoding="utf-8")
    findings = [
        (section, block)
        for section, blocks in sections.items()
        for block in unfolded(blocks)
        if isinstance(block, Finding)
    ]
    counters: dict[type, Iterator[int]] = {Chart: count(1), Table: count(1)}
    notices = results.summary.get("notices", ())
    return environment.get_template("page.html.jinja").render(
        heading=heading,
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
        style="".join((assets / name).read_text(encoding="utf-8") for name in ("report.css", "cards.css")),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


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

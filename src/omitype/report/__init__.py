"""The report: one offline page, and every table and figure as files. It renders tables and computes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from omitype.analysis.topics import Page
from omitype.core.formulas import write_tsv
from omitype.figures.chart import Chart, Tables, file_stems
from omitype.report.anonymous import Anonymiser
from omitype.report.attachments import traced
from omitype.report.blocks import Block, Results, Section, Text, unfolded
from omitype.report.figure_files import Rendered, render_all
from omitype.report.outline import heading_of, sections_of
from omitype.report.page import render_page
from omitype.report.workbook import WORKBOOK, write_workbook

__all__ = ["write_report"]


def write_report(folder: Path, tables: Tables, summary: Mapping[str, Any], kind: Page = "subtypes") -> list[str]:
    """Write report.html, tables/ and figures/ into an existing folder.

    `tables` and `summary` are a result's `report_tables` and `summary`. Returns a message for each section or figure
    that failed: the page shows them, and the rest is written. A file that cannot be written raises OSError.
    """
    anonymiser = Anonymiser(tables, summary) if summary.get("settings", {}).get("anonymous") else None
    given = anonymiser.results if anonymiser else Results(tables, summary)
    results = Results(traced(given.tables), given.summary)
    failures: list[str] = []
    sections = {section: _build(section, results, failures) for section in sections_of(kind, results)}
    if anonymiser:
        sections = {section: anonymiser.shown(blocks) for section, blocks in sections.items()}
    blocks = [block for own in sections.values() for block in unfolded(own)]
    charts = [block for block in blocks if isinstance(block, Chart)]
    stems = file_stems(tables)
    with render_all(charts) as drawing:  # Any workers draw while the tables are written.
        (folder / "tables").mkdir(exist_ok=True)
        for name, table in tables.items():
            write_tsv(folder / "tables" / f"{stems[name]}.tsv", table, "%.6g")
        write_workbook(folder / "tables" / WORKBOOK, tables, stems)
        shown = map(anonymiser.figure, drawing) if anonymiser else drawing
        figures = _write_figures(folder / "figures", charts, shown)
    failures += [figure.failure for figure in figures.values() if figure.failure]

    shared = anonymiser.shared(blocks) if anonymiser else tables
    files = [folder / "tables" / f"{stems[name]}.tsv" for name in shared if name in stems]
    files += [folder / "figures" / f"{name}.pdf" for name, figure in figures.items() if figure.pdf]
    files += [] if anonymiser else [folder / "tables" / WORKBOOK]
    page = render_page(heading_of(kind, results), sections, results, figures, stems, failures, files)
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace", newline="")
    return failures


def _write_figures(folder: Path, charts: Sequence[Chart], drawing: Iterable[Rendered]) -> dict[str, Rendered]:
    figures: dict[str, Rendered] = {}
    folder.mkdir(exist_ok=True)
    for figure, chart in zip(drawing, charts, strict=True):
        figures[chart.name] = figure
        if figure.svg:
            (folder / f"{chart.name}.svg").write_text(figure.svg, encoding="utf-8")
            (folder / f"{chart.name}.pdf").write_bytes(figure.pdf)
    return figures


def _build(section: Section, results: Results, failures: list[str]) -> list[Block]:
    """A section's blocks, as far as it gets."""
    blocks: list[Block] = []
    try:
        for block in section.build(results):
            blocks.append(block)
    except Exception as error:
        failures.append(f"The section '{section.title}' could not be completed: {error!r}")
        blocks.append(Text(failures[-1], "caution"))
    return blocks

"""What was done, and how to do it again."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from omitype.report import manuscript
from omitype.report.blocks import Block, Items, Results, Section, Table, Text

Paragraph = Callable[[Results], Iterable[str]]


def section(*paragraphs: Paragraph) -> Section:
    """The methods of a page, from functions that each yield the sentences of a paragraph."""
    guide = "Written from the settings of this run, to be adapted for a manuscript."
    return Section("methods", "Methods", guide, partial(_build, paragraphs))


def _build(paragraphs: Iterable[Paragraph], results: Results) -> Iterator[Block]:
    summary = results.summary
    for paragraph in paragraphs:
        if text := " ".join(paragraph(results)):
            yield Text(text)
    if references := manuscript.references(results):
        yield Text("References", "heading")
        yield Items(references)
    if commands := [summary[key] for key in ("fit_command_line", "command_line") if summary.get(key)]:
        yield Text("To repeat this run", "heading")
        yield Text("\n".join(commands), "code")
    if facts := [
        *(["Parameter", name, str(value)] for name, value in summary.get("parameters", {}).items()),
        *(["Version", name, str(value)] for name, value in summary.get("versions", {}).items()),
        *(["SHA-256", name, str(value)] for name, value in list(summary.get("checksums", {}).items())[:50]),
    ]:
        note = "summary.json has these and every setting."
        yield Table("Parameters, versions and input files", ["", "Name", "Value"], facts, [], note, "lll", folded=True)

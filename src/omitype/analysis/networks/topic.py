"""The hubs among each subtype's markers: the section and its Methods."""

from collections.abc import Iterator
from typing import Any

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.networks import figures
from omitype.analysis.networks.summary import MAX_NETWORK_MARKERS, MIN_PARTNERS, find_networks
from omitype.analysis.topics import Topic
from omitype.figures.chart import records
from omitype.figures.text import DASH, decimal, p_value
from omitype.report.blocks import Block, Citation, Details, Finding, Results, Section, SubtypeCell, Table, Text
from omitype.report.wording import cell_text, count, listed

_MOST_SUBTYPES_NAMED, _MOST_MODULES = 6, 5


def _build(results: Results) -> Iterator[Block]:
    if not (subtypes := results.rows("network_subtypes")):
        yield results.missing("networks", "Run `omitype report` again to place the markers on a network.")
        return
    first = subtypes[0]
    coverage = (
        f"Of the {count(first.n_genes)} genes measured in {first.omics}, {count(first.n_linked)} are linked to "
        "another of them in STRING."
    )
    if not any(row.n_hubs for row in subtypes):
        none = f"No marker is a hub at an FDR below {MAX_FDR}."
        yield Text(f"{none if results.has('network') else 'No subtype has a marker on the network.'} {coverage}")
        return
    leading = [phrase for row in subtypes if (phrase := _leading_hub(row))]
    hubs = "hubs are" if len(leading) > 1 else "hub is"
    yield Finding(
        f"Among the markers on the STRING network, the leading {hubs} {listed(leading, _MOST_SUBTYPES_NAMED)}.",
        leads=True,
    )
    yield Table(
        "Each subtype's markers on the network",
        ["Subtype", "Leading hubs, higher", "Leading hubs, lower", "Markers", "Links", "Expected", "Hubs"],
        [
            [
                *(SubtypeCell(row.subtype), cell_text(row.hubs_up) or DASH, cell_text(row.hubs_down) or DASH),
                *(count(row.n_markers), count(row.n_links), decimal(row.expected_links, 0), count(row.n_hubs)),
            ]
            for row in subtypes
        ],
        ["network_subtypes", "network"],
        f"{coverage} Links join two higher markers or two lower ones; the expected number allows for how well linked "
        "those genes are anywhere. Each leading hub stands for a module of its own.",
        align="lll",
    )
    yield Details("The modules and their hubs", [*figures.charts(results.tables), _modules(results)])


def _leading_hub(row: Any) -> str:
    for word, hubs in (("higher", row.hubs_up), ("lower", row.hubs_down)):
        if cell_text(hubs):
            return f"{hubs.split(', ')[0]} ({word} in {row.subtype})"
    return ""


def _modules(results: Results) -> Table:
    network = results.tables["network"]
    sizes = network.groupby(["subtype", "direction", "module"]).size()
    leaders = network[network["gene"] == network["module"]].groupby(["subtype", "direction"]).head(_MOST_MODULES)
    return Table(
        "The hubs that lead a module",
        ["Subtype", "Markers", "Hub", "Genes in module", "Partners in all", "Among the markers", "Expected", "FDR"],
        [
            [
                *(SubtypeCell(row.subtype), "higher" if row.direction == "up" else "lower", row.gene),
                *map(count, (sizes[row.subtype, row.direction, row.gene], row.degree, row.n_partners)),
                *(decimal(row.expected, 1), p_value(row.fdr)),
            ]
            for row in records(leaders)
        ],
        ["network"],
        f"Up to {_MOST_MODULES} of each list. The file has every marker, with its partners.",
        align="lll",
    )


def _methods(results: Results) -> Iterator[str]:
    if results.has("network"):
        yield (
            f"Each subtype's strongest higher and lower markers in {results.rows('network_subtypes')[0].omics} (at "
            f"most {MAX_NETWORK_MARKERS} of each) were placed on the STRING network (version 12.0, combined score of "
            "0.8 or more), restricted to the measured genes. A marker's number of partners in its list was tested by "
            "the binomial distribution, given its degree and the list's share of the degrees of all genes. A hub had "
            f"at least {MIN_PARTNERS} such partners, and an FDR below {MAX_FDR} over all lists."
        )
        yield Citation("Szklarczyk et al. (2023), The STRING database in 2023, Nucleic Acids Research")


_SECTION = Section(
    "networks",
    "Networks",
    "A hub has more partners among a subtype's markers than its links elsewhere would suggest. It names a "
    "programme, and need not drive it.",
    _build,
)
NETWORKS = Topic(
    "networks",
    [_SECTION],
    analyse=lambda context: find_networks(context.expression),
    charts=[figures.charts],
    methods=_methods,
)

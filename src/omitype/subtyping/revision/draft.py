"""Subtypes while they are being revised. A change leaves the others' patients, probabilities and colours alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from omitype.core.errors import InputError
from omitype.core.labels import MAX_SUBTYPES, natural_order, spare_colour, subtype_colours
from omitype.subtyping.revision.nodes import Node, from_tables, in_order, joined, names_of, without
from omitype.subtyping.subtypes import Subtyping

# Given a node: for every patient the probability of its second half, were they in the node, and each half's stability.
Halving = Callable[[Node], tuple[np.ndarray, Sequence[float]]]


@dataclass(frozen=True)
class Standing:
    """Every patient's probability of being in a subtype, and its stability under resampling."""

    probabilities: np.ndarray
    stability: float

    def part(self, shares: np.ndarray, stability: float) -> "Standing":
        """A part can be no surer than the whole."""
        return Standing(self.probabilities * shares, min(self.stability, stability))


class Draft:
    """A fit's tree, the nodes in it that are the subtypes, and their colours."""

    def __init__(self, subtyping: Subtyping) -> None:
        table, tables = subtyping.subtypes, subtyping.tables
        self.samples = table.index
        self.root, nodes = from_tables(table["subtype"], subtyping.levels, tables.get("splits"))
        stability = dict.fromkeys(table["subtype"].unique(), np.nan)  # Labels that were given have none.
        if "subtype_stability" in tables:
            stability = dict(tables["subtype_stability"][["subtype", "stability"]].to_numpy())
        self.subtypes = {
            node: Standing(table[f"p_{node.name}"].to_numpy(float), float(stability[node.name])) for node in nodes
        }
        colours = subtyping.colours or subtype_colours(list(self.named))
        self.colours = {node: colours[node.name] for node in nodes}
        self.regrouped = self.divided = False

    @property
    def named(self) -> dict[str, Node]:
        """The subtypes by name, in order."""
        nodes = {node.name: node for node in self.subtypes}
        return {name: nodes[name] for name in natural_order(nodes)}

    @property
    def finest_level(self) -> int:
        return len(in_order(self.root, self.subtypes)) + 1

    def cut(self, k: int, halving: Halving) -> None:
        """Take the groups at a level of the tree."""
        above, names = in_order(self.root, self.subtypes)[: k - 1], names_of(self.root, self.subtypes)
        level = [half for node in above for half in node.halves if half not in above]
        standings = dict(self.subtypes)
        for node in (node for node in above if node in standings):
            second, stability = halving(node)
            for half, shares, own in zip(node.halves, (1 - second, second), stability, strict=True):
                standings[half] = standings[node].part(shares, own)
            self.divided = True
        for node in level:
            node.name = names[node]
        self._become({node: standings.get(node) or self._united(node) for node in level})

    def split(self, name: str, within: Subtyping) -> list[Node]:
        """Put in place of a subtype the groups, and the tree, of a fit on its patients alone."""
        node, inner = self.named[name], Draft(within)
        rows = self.samples.get_indexer(inner.samples)
        is_found = within.k_chosen_automatically and within.structure in ("separated", "graded")
        for each in inner.root.walk():
            each.by_hand |= not is_found
            members = np.zeros(len(self.samples), dtype=bool)
            members[rows] = each.members
            each.members, each.name = members, each.name and f"{name}.{each.name.removeprefix('S')}"
            each.rank += len(self.subtypes) - 1
            if each.halves and each.evidence is None:  # There were too few patients to judge.
                each.evidence = {"stability": np.nan, "grade": "none", "gap_p": 1.0}
        node.halves, node.rank, node.evidence = inner.root.halves, inner.root.rank, inner.root.evidence
        node.by_hand = inner.root.by_hand
        parts = {}
        for part, standing in inner.subtypes.items():
            # Of the other patients, the inner fit knows nothing.
            shares = np.full(len(self.samples), part.size / node.size)
            shares[rows] = standing.probabilities
            parts[part] = self.subtypes[node].part(shares, standing.stability)
        self._become({each: standing for each, standing in self.subtypes.items() if each is not node} | parts)
        self.divided = True
        return list(parts)

    def merge(self, names: Collection[str]) -> Node:
        """Make one subtype of several. Unless they are a branch already, they move to the place of the largest."""
        parts = [self.named[name] for name in names]
        merged = joined(parts)
        if branch := next((node for node in self.root.walk() if np.array_equal(node.members, merged.members)), None):
            merged = branch
        else:
            self.root = without(self.root, parts, (max(parts, key=lambda part: part.size), merged)) or merged
        merged.name = names_of(self.root, self.subtypes)[merged]
        others = {node: standing for node, standing in self.subtypes.items() if node not in parts}
        self._become(others | {merged: self._united(merged)})
        return merged

    def rename(self, new_names: Mapping[str, str]) -> None:
        """Rename all at once, so that two can swap. The finer groups of a subtype follow it."""
        for node, old, new in [(self.named[old], old, new) for old, new in new_names.items()]:
            for each in node.walk():
                if each.name == old or each.name.startswith(f"{old}."):
                    each.name = new + each.name.removeprefix(old)
        _require_distinct([node.name for node in self.subtypes])

    def _united(self, node: Node) -> Standing:
        """The stability of a union is its expected overlap with itself in a resampled fit, over the expected whole."""
        parts = [self.subtypes[each].probabilities for each in node.walk(self.subtypes) if each in self.subtypes]
        chance = np.minimum(np.sum(parts, axis=0), 1)
        return Standing(chance, float(chance[node.members].sum() / (node.size + chance[~node.members].sum())))

    def _become(self, subtypes: dict[Node, Standing]) -> None:
        """An earlier subtype's colour goes to the new one that has most of its patients, the larger claim first."""
        _require_distinct([node.name for node in subtypes])
        if len(subtypes) > MAX_SUBTYPES:
            raise InputError(f"That makes {len(subtypes)} subtypes, and at most {MAX_SUBTYPES} can be described.")
        claims = [(int((new.members & old.members).sum()), new, old) for new in subtypes for old in self.colours]
        colours: dict[Node, str] = {}
        unclaimed = dict(self.colours)  # A palette may give several subtypes one colour.
        for shared, new, old in sorted(claims, key=lambda claim: -claim[0]):
            if shared and new not in colours and old in unclaimed:
                colours[new] = unclaimed.pop(old)
        for new in (new for new in subtypes if new not in colours):
            colours[new] = spare_colour({*colours.values(), *self.colours.values()})
        self.regrouped |= subtypes.keys() != self.subtypes.keys()
        self.subtypes, self.colours = subtypes, colours


def _require_distinct(names: Sequence[str]) -> None:
    folded = [name.casefold() for name in names]
    if clash := next((name for name in names if folded.count(name.casefold()) > 1), None):
        raise InputError(f"Two subtypes would be called '{clash}'. Choose another name, or join them with --merge.")

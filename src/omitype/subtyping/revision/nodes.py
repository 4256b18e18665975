"""The tree of subtypes in a form that can be edited, and the way there and back."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omitype.core.labels import natural_order
from omitype.subtyping.tree import ROOT, Branch, Split

EVIDENCE_COLUMNS = ["stability", "grade", "gap_p", "omics", "markers_first", "markers_second"]


@dataclass(eq=False)
class Node:
    """A group of patients, given as true or false for each.

    Attributes
    ----------
    name
        Empty for a mere union of groups, which is called after them.
    halves
        None or two, the larger first.
    rank
        Splits of a lower rank come at a coarser level.
    evidence
        The `EVIDENCE_COLUMNS` of the split into these very halves; None if it has yet to be judged.
    by_hand
        Whether the split, once it leads to subtypes, does so because a person wanted it.
    """

    name: str
    members: np.ndarray
    halves: tuple["Node", ...] = ()
    rank: float = 0
    evidence: dict[str, Any] | None = None
    by_hand: bool = True

    @property
    def size(self) -> int:
        return int(self.members.sum())

    def walk(self, stop: Collection["Node"] = ()) -> Iterator["Node"]:
        """This node and those below it, but none below one of `stop`."""
        yield self
        for half in () if self in stop else self.halves:
            yield from half.walk(stop)


def joined(nodes: Iterable[Node], rank: float = 0) -> Node:
    """A node over all of these, from which the smallest parts first."""
    whole, *others = sorted(nodes, key=lambda node: -node.size)
    for other in others:
        whole = Node("", whole.members | other.members, (whole, other), rank)
    return whole


def union_name(node: Node) -> str:
    """The names of the nearest groups below it that have their own."""
    named = [each for each in node.walk() if each.name and each is not node]
    return "+".join(natural_order(each.name for each in node.walk(named) if each in named))


def from_tables(labels: pd.Series, levels: pd.DataFrame | None, splits: pd.DataFrame | None) -> tuple[Node, list[Node]]:
    """The root and the subtypes of a saved tree. Without `levels`, the subtypes are joined in order of size."""
    if levels is None:
        subtypes = [Node(name, (labels == name).to_numpy(bool)) for name in natural_order(labels.unique())]
        return joined(subtypes), subtypes
    rows = {} if splits is None else {row["k"]: row for row in splits.to_dict("records")}
    nodes = {ROOT: Node("", np.ones(len(labels), dtype=bool))}
    parents = np.full(len(labels), ROOT, dtype=object)
    for k in range(2, levels.shape[1] + 2):
        names = levels[f"k{k}"].reindex(labels.index).to_numpy(dtype=object)
        parent = nodes[parents[names != parents][0]]
        halves = [rows[k]["first"], rows[k]["second"]] if k in rows else natural_order(set(names[parent.members]))
        nodes |= {name: Node(name, names == name) for name in halves}
        parent.halves = tuple(sorted((nodes[name] for name in halves), key=lambda half: -half.size))
        parent.rank, parents = k, names
        parent.evidence = {column: rows[k][column] for column in EVIDENCE_COLUMNS} if k in rows else None
        parent.by_hand = k > labels.nunique() or bool(rows.get(k, {}).get("by_hand"))
    subtypes = [nodes[name] for name in natural_order(labels.unique())]
    for node in reversed(nodes.values()):
        if node not in subtypes and node.name == union_name(node):
            node.name = ""
    return nodes[ROOT], subtypes


def without(node: Node, removed: Collection[Node], replaced: tuple[Node, Node]) -> Node | None:
    """The tree less some branches, and with one put in place of another. Splits that change lose their evidence."""
    if node is replaced[0]:
        return replaced[1]
    if node in removed:
        return None
    halves = [new for half in node.halves if (new := without(half, removed, replaced))]
    if tuple(halves) == node.halves:
        return node
    if len(halves) < 2:
        return halves[0] if halves else None
    new = joined(halves, node.rank)
    if np.array_equal(new.members, node.members):
        new.name = node.name
        if all(np.array_equal(now.members, was.members) for now, was in zip(new.halves, node.halves, strict=True)):
            new.evidence, new.by_hand = node.evidence, node.by_hand
    return new


def in_order(root: Node, subtypes: Collection[Node]) -> list[Node]:
    """The nodes that split, one for each level: first those that lead to the subtypes."""
    above = {node for node in root.walk(subtypes) if node not in subtypes}
    waiting, order = [root], []
    while waiting:
        order.append(node := min(waiting, key=lambda node: (node not in above, node.rank)))
        waiting.remove(node)
        waiting += [half for half in node.halves if half.halves]
    return order


def names_of(root: Node, subtypes: Collection[Node]) -> dict[Node, str]:
    """A distinct name for every node. One that a subtype has taken gets an apostrophe."""
    names = {root: ROOT} | {node: node.name for node in subtypes}
    for node in (node for node in root.walk() if node not in names):
        name = node.name or union_name(node)
        while name in names.values():
            name += "'"
        names[node] = name
    return names


def as_splits(order: Iterable[Node], names: dict[Node, str]) -> list[Split]:
    return [
        Split(k, names[node], *(Branch(names[half], half.members) for half in node.halves))
        for k, node in enumerate(order, 2)
    ]

"""Human gene names: one symbol for the many ways that a gene is written, and which lie on X or Y."""

import gzip
import re
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

_STATES_SEX_CHROMOSOME = re.compile(r"(?<![A-Z])CH(?:R|\.)[XY](?![A-Z0-9])|^[XY](?::\d|[PQ]\d*(?:\.\d+)?$)")
_JOINED = re.compile(r"(?<=^ENSG\d{11})(?:\.\d+)?[_:]| \((?=(?:ENSG)?\d+\)$)")
_X_INACTIVATION = frozenset({"XIST", "TSIX"})


def symbols(features: pd.Index) -> pd.Index:
    """The official symbol, in upper case, of each feature; missing where it names no known gene.

    Understands symbols in any case, old symbols that can mean only one gene, Entrez IDs, Ensembl gene IDs
    with or without a version, and pairs such as `GATA3|2625` or `GATA3 (2625)`. A tag that every feature
    carries, as in `rna_GATA3`, is passed over.
    """
    return pd.Index(_resolve(_upper(features)), dtype=object)


def sex_linked(features: pd.Index, whole_x: bool) -> np.ndarray:
    """Whether each feature mostly measures the patient's sex.

    These are genes on Y, XIST and TSIX, Illumina methylation probes on X or Y, and names that state one of
    those chromosomes. With `whole_x`, which suits methylation and copy number, every gene on X is marked too.
    """
    names = _upper(features)
    on_x, on_y = _sex_chromosome_genes()
    marked = on_x | on_y if whole_x else on_y | _X_INACTIVATION
    probes = _sex_chromosome_probes()
    return np.array(
        [
            symbol in marked
            or name[:10] in probes  # EPIC v2 appends a suffix, as in cg00000029_TC21.
            or (("X" in name or "Y" in name) and bool(_STATES_SEX_CHROMOSOME.search(name)))
            for name, symbol in zip(names, _resolve(names), strict=True)
        ],
        dtype=bool,
    )


def _upper(features: pd.Index) -> list[str]:
    names = [str(name).strip().upper() for name in features.tolist()]
    if len(names) < 2:
        return names
    # Digits after a tag are a count, as in gene_1, and no Entrez ID.
    if (tag := re.match(r"[A-Z]+[_:]", names[0])) and all(name.startswith(tag[0]) for name in names):
        return [name if name[tag.end() :].isdecimal() else name[tag.end() :] for name in names]
    if (tag := re.search(r"[_:][A-Z]+$", names[0])) and all(name.endswith(tag[0]) for name in names):
        return [name if name[: -len(tag[0])].isdecimal() else name[: -len(tag[0])] for name in names]
    return names


def _resolve(names: list[str]) -> list[str | None]:
    if _are_positions(names):
        return [None] * len(names)
    known = _symbol_by_name()
    return [known.get(name) or (_resolve_compound(name, known) if not name.isalnum() else None) for name in names]


def _resolve_compound(name: str, known: dict[str, str]) -> str | None:
    # IDs outlive symbols: in MLL2|8085 only the number tells KMT2D from KMT2B.
    parts = sorted(
        _JOINED.sub("|", name).removesuffix(")").split("|"),
        key=lambda part: not (part.isdigit() or part.startswith("ENSG")),
    )
    found = (known.get(part.partition(".")[0] if part.startswith("ENSG") else part) for part in parts)
    return next(filter(None, found), None)


def _are_positions(names: list[str]) -> bool:
    """Columns numbered 0, 1, 2, ... are not Entrez IDs, which leave wide gaps."""
    if len(names) < 2 or not all(name.isdecimal() for name in names):
        return False
    return max(map(int, names)) < 1.2 * len(names)


def _lines(name: str) -> list[str]:
    return gzip.decompress((files("omitype") / "data" / "genes" / name).read_bytes()).decode().splitlines()


@cache
def _table() -> list[list[str]]:
    return [line.split("\t") for line in _lines("human.tsv.gz")[1:]]


@cache
def _sex_chromosome_probes() -> frozenset[str]:
    return frozenset(map(str.upper, _lines("sex_probes.txt.gz")))


@cache
def _symbol_by_name() -> dict[str, str]:
    return {name: symbol for symbol, entrez, _, others in _table() for name in (symbol, entrez, *others.split())}


@cache
def _sex_chromosome_genes() -> tuple[frozenset[str], frozenset[str]]:
    on_x, on_y = (frozenset(row[0] for row in _table() if row[2] == chromosome) for chromosome in "XY")
    return on_x, on_y

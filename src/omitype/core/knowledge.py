"""The bundled reference data. `data/knowledge/SOURCE.md` gives each file's columns, source and licence."""

import lzma
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

_FOLDER = files("omitype") / "data" / "knowledge"


@cache
def table(name: str) -> pd.DataFrame:
    """One table, such as `progeny`. Every caller gets the same frame, so none may change it."""
    with (_FOLDER / f"{name}.tsv.xz").open("rb") as file:
        return pd.read_csv(file, sep="\t", compression="xz", dtype={"chrom": str})


@cache
def gene_sets(name: str) -> Mapping[str, Sequence[str]]:
    """One collection, such as `mirna_targets`: the genes of each set."""
    lines = lzma.decompress((_FOLDER / f"{name}.gmt.xz").read_bytes()).decode().splitlines()
    return {term: genes for term, _, *genes in (line.split("\t") for line in lines)}

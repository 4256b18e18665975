"""What mutation and segment files say beyond their omics tables, and the names of genomic bins."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

Build = Literal["hg19", "hg38"]

CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y")
# From the most to the least damaging. "silent" is any change that spares the protein.
VARIANT_CLASSES = ("nonsense", "frameshift", "splice", "in-frame", "missense", "other", "silent")

_BIN = re.compile(
    r"(?:chr)?(?P<chrom>\d\d?|[XY])[:_.](?:(?P<start>\d+)[-_.:](?P<end>\d{4,})|(?P<at>\d+(?:\.\d+)?) ?(?P<unit>[mk])b)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Genome:
    """A cohort's single mutations and copy-number segments. They are described, and never clustered.

    Attributes
    ----------
    variants
        A row for each mutation: `sample`, `gene`, and `variant_class`, a categorical of `VARIANT_CLASSES`.
        Patients who were sequenced and have no mutation are only in the mutation omics.
    segments
        A row for each segment: `sample`, `chrom` ("1" to "22", "X", "Y"), `start`, `end` and `log2`, the log ratio.
    build
        The reference genome, if the files state it or their coordinates prove it.
    """

    variants: pd.DataFrame | None = None
    segments: pd.DataFrame | None = None
    build: Build | None = None

    def subset(self, samples: Iterable[str]) -> "Genome":
        """The rows of these patients. A table that has none of them becomes None."""
        wanted = pd.Index(samples)

        def rows(table: pd.DataFrame | None) -> pd.DataFrame | None:
            if table is None or not (kept := table["sample"].isin(wanted)).any():
                return None
            return table if kept.all() else table[kept].reset_index(drop=True)

        return replace(self, variants=rows(self.variants), segments=rows(self.segments))


def bin_name(chrom: str, start: int, end: int) -> str:
    """The name of a stretch of a chromosome, as genome browsers take it."""
    return f"chr{chrom}:{start}-{end}"


def bin_positions(features: Iterable[str]) -> pd.DataFrame:
    """`chrom`, `start` and `end`, by name, of the features that name a stretch of the genome.

    Understands `chr1:1-5000000`, with any separators, and `chr1_5Mb`, which is taken to be centred on that place
    and as wide as the usual step between such names.
    """
    places = {
        name: place for name in features if (place := _BIN.fullmatch(name)) and place["chrom"].upper() in CHROMOSOMES
    }
    rows = [(place["chrom"].upper(), *_span(place)) for place in places.values()]
    bins = pd.DataFrame(rows, index=pd.Index(list(places), dtype=object), columns=["chrom", "start", "end"])
    bins = bins.astype({"chrom": object, "start": np.int64, "end": np.int64})
    if (points := bins["start"] == bins["end"]).any():
        steps = np.diff(np.unique(bins.loc[points, "start"]))
        half = int(np.median(steps)) // 2 if len(steps) else 0
        bins["start"] = bins["start"].mask(points, (bins["start"] - half + 1).clip(lower=1))
        bins["end"] = bins["end"].mask(points, bins["end"] + half)
    return bins


def _span(place: re.Match[str]) -> tuple[int, int]:
    if place["at"] is None:
        return int(place["start"]), int(place["end"])
    position = round(float(place["at"]) * (1e6 if place["unit"].lower() == "m" else 1e3))
    return position, position

"""Copy number at every megabase of the autosomes, whether its features are bins, genes, bands or arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from omitype.analysis.omics import LabelledOmics
from omitype.cohort.genome import Genome, bin_positions
from omitype.core import genes, knowledge

MIN_LOG_RATIO = 0.2
MIN_FEATURES = 20
AUTOSOMES = pd.Index([str(number) for number in range(1, 23)], dtype=object)
_STEP = 1_000_000
_BUILDS = ("hg38", "hg19")
# Their short arms are repeats, which no assay measures.
_ACROCENTRIC = ("13p", "14p", "15p", "21p", "22p")


@cache
def bands(build: str) -> pd.DataFrame:
    """The autosomes' cytobands in order: `chrom` (a number), `start`, `end`, `arm`, as 20q, and `band`, as 20q13.2."""
    listed = knowledge.table("cytobands")
    listed = listed[(listed["build"] == build) & listed["chrom"].isin(AUTOSOMES)]
    named = listed.assign(arm=listed["chrom"] + listed["band"].str[0], band=listed["chrom"] + listed["band"])
    return named.astype({"chrom": int}).sort_values(["chrom", "start"], ignore_index=True).drop(columns="build")


@dataclass(frozen=True)
class CopyNumber:
    """An omics placed on the genome.

    Attributes
    ----------
    named_by
        What its features are: bins, genes or bands.
    loci
        A row for each measured megabase, in order: `chrom`, `at` (in bases), `band` (a row of `bands`), `arm`, and
        `feature`, the position in the omics of the feature nearest its middle.
    """

    omics: LabelledOmics
    build: str
    named_by: str
    n_placed: int
    loci: pd.DataFrame

    @cached_property
    def is_absolute(self) -> bool:
        """Whether the values count copies, and so are held against the patient's own median."""
        return bool(self.omics.neutral_copy_number)

    @cached_property
    def changes(self) -> np.ndarray:
        """Patients x loci: 1 for a gain, -1 for a loss, 0 for neither and NaN where it was not measured."""
        values = self._values
        if self.is_absolute:
            ploidy = pd.DataFrame(values).median(axis="columns").to_numpy()[:, None]
            gained, lost = values > ploidy * 2**MIN_LOG_RATIO, values < ploidy * 2**-MIN_LOG_RATIO
        else:
            gained, lost = values > MIN_LOG_RATIO, values < -MIN_LOG_RATIO
        return np.where(np.isnan(values), np.float32("nan"), gained.astype(np.float32) - lost)

    @cached_property
    def is_standardised(self) -> bool:
        """Z-scores no longer tell a gain from a loss."""
        sampled = pd.DataFrame(self._values[:, :: -(-len(self.loci) // 200)])
        return bool(((sampled.std() - 1).abs().lt(0.08) & sampled.mean().abs().lt(0.1)).mean() > 0.8)

    @cached_property
    def _values(self) -> np.ndarray:
        return self.omics.as_read(self.loci["feature"].to_numpy())

    def arms_of(self, symbols: pd.Index) -> np.ndarray:
        """The arm of each gene; missing for one that is on no autosome."""
        return gene_places(self.build)["arm"].reindex(symbols).to_numpy(object)

    def features_of(self, symbols: pd.Index) -> np.ndarray:
        """The position in the omics of each gene's own feature, or of the bin that holds it; -1 for none."""
        if self.named_by == "genes":
            by_name = np.argsort(self.omics.name_rank)
            own = pd.Series(by_name, self.omics.genes[by_name])
            return own[~own.index.duplicated()].reindex(symbols, fill_value=-1).to_numpy()
        places = gene_places(self.build)[["chrom", "at"]].reindex(symbols, fill_value=0)
        held = pd.Series(self.loci["feature"].to_numpy(), _along(self.loci["chrom"], self.loci["at"]) // _STEP)
        return held.reindex(_along(places["chrom"], places["at"]) // _STEP, fill_value=-1).to_numpy()


def find_copy_number(omics: Sequence[LabelledOmics], genome: Genome) -> CopyNumber | None:
    """The copy-number omics that covers the most patients and megabases, if any can be placed."""
    placed = (_place(each, genome.build) for each in omics if each.neutral_copy_number is not None)
    usable = [each for each in placed if each and not each.is_standardised]
    return max(usable, key=lambda each: (len(each.omics.groups) * len(each.loci), each.omics.name), default=None)


@cache
def gene_places(build: str) -> pd.DataFrame:
    """By symbol, the `chrom`, middle (`at`) and `arm` of each autosomal gene."""
    listed = knowledge.table(f"genes_{build}").drop_duplicates("gene")
    chrom = AUTOSOMES.get_indexer(pd.Index(listed["chrom"])) + 1
    places = pd.DataFrame({"chrom": chrom, "at": ((listed["start"] + listed["end"]) // 2).to_numpy()})
    places = places.set_axis(pd.Index(listed["gene"], dtype=object))[chrom > 0]
    return places.assign(arm=bands(build)["arm"].to_numpy(object)[_band_of(places["chrom"], places["at"], build)])


def _place(omics: LabelledOmics, stated: str | None) -> CopyNumber | None:
    build, named_by = stated or _BUILDS[0], "genes"
    if 2 * omics.genes.notna().sum() >= len(omics.features):
        places = gene_places(build)[["chrom", "at"]].reindex(omics.genes, fill_value=0).reset_index(drop=True)
        spans = places.assign(start=places["at"], end=places["at"] + 1)
    elif len(bins := bin_positions(omics.features)):
        spans = bins.assign(chrom=AUTOSOMES.get_indexer(pd.Index(bins["chrom"])) + 1)
        spans = spans.set_axis(omics.features.get_indexer(bins.index))
        build, named_by = stated or min(_BUILDS, key=lambda each: _n_off_the_end(spans, each)), "bins"
    else:
        spans, named_by = _named_bands(omics.features, build), "bands"
    spans = spans[spans["chrom"] > 0]
    loci = _loci(spans, omics.name_rank, build) if len(spans) else spans
    if len(loci) < MIN_FEATURES or genes.are_of_mouse(omics.features) or (named_by != "genes" and _is_rodent(spans)):
        return None
    return CopyNumber(omics, build, named_by, len(spans), loci)


def _is_rodent(spans: pd.DataFrame) -> bool:
    """A mouse has 19 autosomes and a rat 20, and neither has our arms."""
    return spans["chrom"].nunique() == spans["chrom"].max() in (19, 20)


def _named_bands(features: pd.Index, build: str) -> pd.DataFrame:
    """The stretches of the features that name an arm or a band, as 20q, chr8q24 or 9p21.3, by their positions."""
    listed = bands(build)
    levels = ("arm", listed["band"].str.partition(".")[0], "band")
    extents = {"chrom": "first", "start": "min", "end": "max"}
    spans = pd.concat([listed.groupby(level).agg(extents) for level in levels])
    names = features.str.strip().str.lower().str.removeprefix("chr")
    return spans[~spans.index.duplicated()].reindex(names, fill_value=0).reset_index(drop=True)


def _n_off_the_end(spans: pd.DataFrame, build: str) -> int:
    lengths = bands(build).groupby("chrom")["end"].max().reindex(spans["chrom"]).to_numpy()
    return int(np.sum(spans["start"].to_numpy() > lengths))


def _loci(spans: pd.DataFrame, name_rank: np.ndarray, build: str) -> pd.DataFrame:
    """A feature stands for each megabase whose middle it covers, or else for the one that holds its own middle."""
    listed = bands(build)
    chrom, start, end = (spans[column].to_numpy(np.int64) for column in ("chrom", "start", "end"))
    length = listed.groupby("chrom")["end"].max().to_numpy()[chrom - 1]
    start, end = np.minimum(start, length), np.minimum(end, length)
    middle = (start + end) // 2
    first, last = -((_STEP // 2 - start) // _STEP), (end - _STEP // 2) // _STEP
    first, count = np.where(last < first, middle // _STEP, first), np.maximum(last - first + 1, 1)
    span = np.repeat(np.arange(len(spans)), count)
    at = (first[span] + np.arange(len(span)) - (count.cumsum() - count)[span]) * _STEP + _STEP // 2
    feature, along = spans.index.to_numpy()[span], _along(chrom[span], at)
    order = np.lexsort([name_rank[feature], np.abs(middle[span] - at), (end - start)[span], along])
    kept = order[np.unique(along[order], return_index=True)[1]]
    # By the feature's own place, lest one beside a centromere be given to the other arm.
    band = _band_of(chrom[span], np.clip(at, start[span], np.maximum(start, end - 1)[span]), build)[kept]
    loci = pd.DataFrame({"chrom": chrom[span][kept], "at": at[kept], "band": band, "feature": feature[kept]})
    loci["arm"] = listed["arm"].to_numpy(object)[band]
    return loci[~loci["arm"].isin(_ACROCENTRIC)].reset_index(drop=True)


def _along(chrom: pd.Series | np.ndarray, position: pd.Series | np.ndarray) -> np.ndarray:
    """One number that orders places in the whole genome."""
    return np.asarray(chrom, dtype=np.int64) * 10**9 + np.asarray(position, dtype=np.int64)


def _band_of(chrom: pd.Series | np.ndarray, position: pd.Series | np.ndarray, build: str) -> np.ndarray:
    starts = _along(bands(build)["chrom"], bands(build)["start"])
    return np.searchsorted(starts, _along(chrom, position), side="right") - 1

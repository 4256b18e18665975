"""The methods by name. Importing this loads none of them."""

from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from omitype.core.errors import InputError

if TYPE_CHECKING:
    from omitype.methods.base import Method


@dataclass(frozen=True)
class Entry:
    """What is known of a method without loading it. `location` is "module:Class" below `omitype.methods`."""

    title: str
    location: str

    def takes(self, parameter: str) -> bool:
        """Whether the estimator has this parameter."""
        return parameter in signature(self.load()).parameters

    def load(self) -> "type[Method]":
        """Import the estimator class."""
        module, name = self.location.split(":")
        return getattr(import_module(f"omitype.methods.{module}"), name)


DEFAULT_METHOD = "consensus"

METHODS: dict[str, Entry] = {
    "consensus": Entry("Consensus", "consensus:Consensus"),
    "gcca": Entry("Generalised CCA", "gcca:GCCA"),
    "mocss": Entry("MOCSS", "deep.mocss:MOCSS"),
    "dilcr": Entry("DILCR", "deep.dilcr:DILCR"),
    "kmeans": Entry("k-means", "classical.joined:JoinedKMeans"),
    "spectral": Entry("Spectral clustering", "classical.joined:JoinedSpectral"),
    "snf": Entry("SNF", "classical.snf:SNF"),
    "nemo": Entry("NEMO", "classical.nemo:NEMO"),
    "mcca": Entry("MCCA", "classical.mcca:MCCA"),
    "multinmf": Entry("MultiNMF", "classical.multinmf:MultiNMF"),
    "lracluster": Entry("LRAcluster", "classical.lracluster:LRAcluster"),
    "pinsplus": Entry("PINSPlus", "classical.pinsplus:PINSPlus"),
    "icluster": Entry("iClusterBayes", "classical.icluster:IClusterBayes"),
    "rmkl": Entry("rMKL-LPP", "classical.rmkl:RMKLLPP"),
    "subtypegan": Entry("Subtype-GAN", "deep.subtypegan:SubtypeGAN"),
    "subtypedcc": Entry("Subtype-DCC", "deep.subtypedcc:SubtypeDCC"),
    "dcap": Entry("DCAP (blind form)", "deep.dcap:DCAP"),
    "dmcl": Entry("DMCL", "deep.dmcl:DMCL"),
    "defusion": Entry("DeFusion", "classical.defusion:DeFusion"),
    "mdicc": Entry("MDICC (corrected)", "classical.mdicc:MDICC"),
    "dlsf": Entry("DLSF", "deep.graphs.dlsf:DLSF"),
    "dsir": Entry("DSIR", "deep.graphs.dsir:DSIR"),
    "mrgcn": Entry("MRGCN", "deep.graphs.mrgcn:MRGCN"),
}

# What `compare` fits unless it is told otherwise: about a minute's work at most on a typical cohort.
COMPARED_BY_DEFAULT = (
    *("consensus", "gcca", "mocss", "dilcr", "kmeans", "spectral", "snf", "nemo"),
    *("mcca", "multinmf", "lracluster", "pinsplus", "icluster", "rmkl"),
)


def entry(name: str) -> Entry:
    """Look a method up."""
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]


def create(
    name: str, /, n_clusters: int, seed: int = 0, preset: str = "fast", device: str = "auto", **parameters: Any
) -> "Method":
    """Construct a method; `preset` and `device` go to those that take them."""
    estimator = entry(name).load()
    accepted = signature(estimator).parameters
    common = {"n_clusters": n_clusters, "random_state": seed, "preset": preset, "device": device}
    if unknown := [key for key in parameters if key not in accepted or key in common]:
        choices = ", ".join(key for key in accepted if key not in common) or "none"
        raise InputError(f"Method '{name}' has no parameter '{unknown[0]}'. Its parameters: {choices}.")
    if preset != "fast" and "preset" not in accepted:
        others = " or ".join(other for other, known in METHODS.items() if known.takes("preset"))
        raise InputError(f"Method '{name}' has no preset '{preset}'. Use it with --method {others}.")
    return estimator(**{key: value for key, value in common.items() if key in accepted}, **parameters)

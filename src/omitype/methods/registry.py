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
    """What the command line, the report and the contract tests know of a method.

    `location` is "module:Class" below `omitype.methods`. `description` and `missing_omics` are sentences
    for a manuscript's methods paragraph.
    """

    title: str
    location: str
    description: str
    missing_omics: str
    citations: tuple[str, ...] = ()

    def takes(self, parameter: str) -> bool:
        """Whether the estimator has this parameter."""
        return parameter in signature(self.load()).parameters

    def load(self) -> "type[Method]":
        """Import the estimator class."""
        module, name = self.location.split(":")
        return getattr(import_module(f"omitype.methods.{module}"), name)


DEFAULT_METHOD = "consensus"

METHODS: dict[str, Entry] = {
    "consensus": Entry(
        "Consensus",
        "consensus:Consensus",
        "Patients were embedded by regularised canonical correlation analysis of the omics at several settings, by "
        "MOCSS and by DILCR. Gaussian mixtures with a shared covariance were fitted to 80% subsamples of each "
        "embedding, weighted by how well their two closest groups were separated, and combined by k-means on their "
        "memberships.",
        "Each patient was embedded from the omics that they have.",
        (
            "Chen et al. (2023), MOCSS, iScience",
            "Cai and Wang (2024), Deeply integrating latent consistent representations, Briefings in Bioinformatics",
        ),
    ),
    "gcca": Entry(
        "Generalised CCA",
        "gcca:GCCA",
        "Patients were clustered by k-means on the ten leading factors of a ridge-regularised generalised canonical "
        "correlation analysis of the omics.",
        "Each patient was embedded from the omics that they have.",
    ),
    "mocss": Entry(
        "MOCSS",
        "deep.mocss:MOCSS",
        "A reimplementation of MOCSS trained a shared and a specific autoencoder for each omics, with a contrastive "
        "loss between the shared codes and an orthogonality loss between the two kinds. Patients were clustered by "
        "k-means on the mean shared code joined with the specific codes.",
        "A missing omics was left out of the loss, and its codes were predicted from the others by ridge regression.",
        ("Chen et al. (2023), MOCSS, iScience",),
    ),
    "dilcr": Entry(
        "DILCR",
        "deep.dilcr:DILCR",
        "A reimplementation of DILCR split each omics into consistency and noise variables with a variational "
        "autoencoder and a contrastive loss, integrated the consistency variables by attention across omics, and "
        "refined k-means clusters of the result by self-training.",
        "A missing omics was left out of the loss, and its codes were predicted from the others by ridge regression.",
        ("Cai and Wang (2024), Deeply integrating latent consistent representations, Briefings in Bioinformatics",),
    ),
    "kmeans": Entry(
        "k-means",
        "classical.joined:JoinedKMeans",
        "Patients were clustered by k-means on the leading principal components of all omics side by side, each "
        "omics scaled to the same total variance.",
        "The components of a missing omics were predicted from the patient's other omics by ridge regression.",
    ),
    "spectral": Entry(
        "Spectral clustering",
        "classical.joined:JoinedSpectral",
        "Patients were clustered by spectral clustering of a locally scaled affinity on all omics side by side, "
        "each scaled to the same total variance.",
        "Two patients were compared on the omics that they share.",
    ),
    "snf": Entry(
        "SNF",
        "classical.snf:SNF",
        "A patient similarity network was built for each omics, and the networks were merged by similarity network "
        "fusion (SNF) and partitioned by spectral clustering.",
        "Each network held the patients who have that omics, and a pair's link was averaged over the omics it shares.",
        ("Wang et al. (2014), Similarity network fusion, Nature Methods",),
    ),
    "nemo": Entry(
        "NEMO",
        "classical.nemo:NEMO",
        "Patients were clustered by NEMO: spectral clustering of their similarity relative to their nearest "
        "neighbours, averaged over omics.",
        "A pair's similarity was averaged over the omics that it shares; a pair that shares none got the mean.",
        ("Rappoport and Shamir (2019), NEMO, Bioinformatics",),
    ),
    "mcca": Entry(
        "MCCA",
        "classical.mcca:MCCA",
        "Sparse multiple canonical correlation analysis (MCCA) was applied to the omics, and patients were clustered "
        "by k-means on their standardised canonical scores, averaged over omics.",
        "Cross-products used the patients who have both omics, and scores were averaged over a patient's own omics.",
        ("Witten and Tibshirani (2009), Statistical Applications in Genetics and Molecular Biology",),
    ),
    "multinmf": Entry(
        "MultiNMF",
        "classical.multinmf:MultiNMF",
        "The omics were factorised by a reimplementation of multi-view non-negative matrix factorisation (MultiNMF), "
        "and patients were clustered by k-means on the consensus coefficients.",
        "A patient's consensus was the mean over the omics that the patient has.",
        ("Liu, Wang, Gao and Han (2013), SIAM International Conference on Data Mining",),
    ),
    "lracluster": Entry(
        "LRAcluster",
        "classical.lracluster:LRAcluster",
        "One low-rank model was fitted to all omics (LRAcluster; logistic for binary omics, Gaussian otherwise), and "
        "patients were clustered by k-means on their coordinates.",
        "A missing omics was left out of the likelihood.",
        ("Wu et al. (2015), BMC Genomics",),
    ),
    "pinsplus": Entry(
        "PINSPlus",
        "classical.pinsplus:PINSPlus",
        "Each omics was partitioned by perturbation clustering (PINSPlus), and patients were clustered by the share "
        "of omics that put them together, using k-medoids or average linkage.",
        "In an omics that they lack, patients joined the cluster nearest to scores predicted from their other omics.",
        ("Nguyen et al. (2017), Genome Research", "Nguyen et al. (2019), PINSPlus, Bioinformatics"),
    ),
    "icluster": Entry(
        "iClusterBayes",
        "classical.icluster:IClusterBayes",
        "The sparse latent variable model of iClusterBayes was fitted by Gibbs sampling with Gaussian likelihoods, "
        "and patients were clustered by k-means on the posterior mean of their latent variables.",
        "A missing omics was left out of the likelihood.",
        ("Mo et al. (2018), Biostatistics",),
    ),
    "rmkl": Entry(
        "rMKL-LPP",
        "classical.rmkl:RMKLLPP",
        "Five Gaussian kernels per omics were combined by a reimplementation of regularised multiple kernel learning "
        "for locality-preserving projections (rMKL-LPP), and patients were clustered by k-means on the projection.",
        "The mean of a patient's other kernels of the same width stood in for those of a missing omics.",
        ("Speicher and Pfeifer (2015), Bioinformatics",),
    ),
}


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
        raise InputError(f"Method '{name}' has no preset '{preset}'. Use it with --method mocss or dilcr.")
    return estimator(**{key: value for key, value in common.items() if key in accepted}, **parameters)

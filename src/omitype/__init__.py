"""Cancer subtypes from multi-omics tables."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `omitype --help` does not wait for pandas or torch.
_HOME_OF = {
    "Cohort": "omitype.cohort",
    "Consensus": "omitype.methods.consensus",
    "GCCA": "omitype.methods.gcca",
    "IClusterBayes": "omitype.methods.classical.icluster",
    "JoinedKMeans": "omitype.methods.classical.joined",
    "JoinedSpectral": "omitype.methods.classical.joined",
    "LRAcluster": "omitype.methods.classical.lracluster",
    "MCCA": "omitype.methods.classical.mcca",
    "MultiNMF": "omitype.methods.classical.multinmf",
    "NEMO": "omitype.methods.classical.nemo",
    "PINSPlus": "omitype.methods.classical.pinsplus",
    "RMKLLPP": "omitype.methods.classical.rmkl",
    "SNF": "omitype.methods.classical.snf",
    "DILCR": "omitype.methods.deep.dilcr",
    "InputError": "omitype.core.errors",
    "MOCSS": "omitype.methods.deep.mocss",
    "OmitypeError": "omitype.core.errors",
    "Result": "omitype.results.result",
    "characterise": "omitype.workflows.run",
    "compare": "omitype.workflows.compare",
    "fit": "omitype.workflows.run",
    "load": "omitype.model",
    "Model": "omitype.model",
    "predict": "omitype.workflows.predict",
    "run": "omitype.workflows.run",
    "read": "omitype.io",
}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name == "simulate":
        return import_module("omitype.simulate")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'omitype' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Each subtype's markers on the STRING network of protein associations."""

from omitype.analysis.networks.summary import find_networks

__all__ = ["find_networks"]

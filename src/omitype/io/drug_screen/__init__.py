"""A drug screen of cell lines, from the files that GDSC, PRISM and DepMap give."""

from omitype.io.drug_screen.folder import MIN_LINES, DrugScreen, read_drug_screen

__all__ = ["MIN_LINES", "DrugScreen", "read_drug_screen"]

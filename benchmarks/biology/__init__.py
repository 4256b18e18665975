"""Checks of the biology topics on real cohorts."""

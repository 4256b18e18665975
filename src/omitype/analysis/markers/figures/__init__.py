"""Heatmaps, oncoprints and volcano plots."""

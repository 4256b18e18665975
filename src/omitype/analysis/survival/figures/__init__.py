"""Kaplan-Meier curves and forest plots."""

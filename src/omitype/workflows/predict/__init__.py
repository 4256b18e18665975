"""Classify a second cohort, and ask whether the subtypes hold there."""

from omitype.workflows.predict.command import predict, predict_command

__all__ = ["predict", "predict_command"]

"""The output folder: what may be written there, and writing it whole or not at all."""

from omitype.results.output.destination import Destination
from omitype.results.output.record import ADDED_REPORT, FORMAT_VERSION, SUMMARY, read_summary

__all__ = ["ADDED_REPORT", "FORMAT_VERSION", "SUMMARY", "Destination", "read_summary"]

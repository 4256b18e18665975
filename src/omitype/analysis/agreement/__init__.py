"""The subtypes against known classes."""

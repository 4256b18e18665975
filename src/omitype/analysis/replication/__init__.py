"""The subtypes in a second cohort."""

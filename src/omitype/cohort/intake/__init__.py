"""What a cohort checks in its tables, however they arrive: which columns, values and samples belong in it."""

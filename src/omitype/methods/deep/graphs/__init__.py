"""Networks that train on a whole cohort at once, through a graph of its patients."""

"""Changes by hand to a fit's subtypes, and the evidence for the outcome. Nothing here sees the clinical table."""

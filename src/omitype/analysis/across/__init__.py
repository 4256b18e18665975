"""Expression that follows its gene's copy number or methylation, and miRNAs that move against their targets."""

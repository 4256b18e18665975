"""From omics to subtypes with their evidence. Nothing here sees the clinical table."""

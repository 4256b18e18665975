"""Several methods, and each omics alone, side by side."""

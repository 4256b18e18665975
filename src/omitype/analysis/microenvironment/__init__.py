"""The immune and stromal cells in each sample, and how much of the subtypes they account for."""

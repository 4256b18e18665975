"""The tree of subtypes: the choice of its level, the verdict, and what its splits follow."""

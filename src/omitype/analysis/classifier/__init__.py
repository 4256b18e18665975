"""How well the subtypes can be told in new patients."""

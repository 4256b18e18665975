"""What each subtype's genome is like: its burden, its gains and losses, and its mutated genes."""

"""What a command found: in memory, saved whole or not at all, and opened again."""

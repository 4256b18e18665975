"""The work of each command, from the user's settings to a result."""

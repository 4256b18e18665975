"""Every choice that a user can make, with the same names in Python, in a TOML file and on the command line."""

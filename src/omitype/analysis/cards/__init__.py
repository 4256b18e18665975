"""A card for each subtype, from the tables of the other topics."""

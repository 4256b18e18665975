"""What is already known: published signatures that the subtypes resemble, and calls by the user's own templates."""

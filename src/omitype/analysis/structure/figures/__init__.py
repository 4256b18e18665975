"""Maps of the patients, the evidence for k, and how clear the subtypes are."""

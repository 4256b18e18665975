"""How gene sets, and their changes, are put into words."""

import re

METHYLATION_NOTE = "More methylation of a set's genes does not mean more activity: at promoters it often means less."
_HALLMARK_SYMBOLS = re.compile(r".*\d.*|TNFA|NFKB|MYC|KRAS|DNA|UV|WNT|TGF|JAK|AKT|MTOR|NOTCH")


def term_title(term: str) -> str:
    """A gene set's name without its prefix or accession. Capitals stay wherever a word may be a gene symbol."""
    if match := re.fullmatch(r"HALLMARK_(.+)", term):
        words = re.sub(r"_DN$", "_DOWN", match[1]).split("_")
        title = " ".join(word if _HALLMARK_SYMBOLS.fullmatch(word) else word.lower() for word in words)
        return title[:1].upper() + title[1:]
    if match := re.fullmatch(r"(?:REACTOME|KEGG)_(.+)", term):
        return match[1].replace("_", " ")
    return re.sub(r" \(GO:\d+\)$", "", term)


def change_of(layer: str, direction: str) -> str:
    """What "up" or "down" says of a set's genes."""
    up, down = ("more methylated", "less methylated") if layer == "methylation" else ("higher", "lower")
    return up if direction == "up" else down

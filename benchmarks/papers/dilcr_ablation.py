"""DILCR with every combination of its three modules (its paper's Figure 9)."""

from benchmarks.papers.fits import against_published
from benchmarks.papers.tables import on_panel_and_paper_cohort, publish

# The paper's letters: D for its attention network, C for the contrastive loss and I for the clustering stage.
SWITCHES = {"D": "attention", "C": "contrastive", "I": "self_training"}
VARIANTS = {
    f"DILCR-{letters or 'NA'}": {switch: letter in letters for letter, switch in SWITCHES.items()}
    for letters in ("", "C", "I", "D", "CI", "DC", "DI")
} | {"DILCR": {}}


def main():
    variants = {label: ("dilcr", switches) for label, switches in VARIANTS.items()}
    rows = against_published({"k-means": ("kmeans", {})} | variants)
    publish("dilcr_ablation", on_panel_and_paper_cohort(rows, "Variant"))


if __name__ == "__main__":
    main()

"""Breast cancer subtypes under 10% to 50% of added noise (the DILCR paper's Figure 8)."""

from benchmarks.papers.damage import under_damage
from benchmarks.papers.tables import publish


def add_noise(table, level, rng):
    return table * rng.normal(1, level, table.shape)


if __name__ == "__main__":
    publish("noise", under_damage(add_noise, [step / 10 for step in range(6)], "Noise"))

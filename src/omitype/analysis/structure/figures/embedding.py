"""The patients in two dimensions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.sheet import MOST_DOTS, Sheet
from omitype.figures.style import PAGE
from omitype.figures.text import percent

_LAYOUTS = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}


def layouts(embedding: pd.DataFrame) -> dict[str, str]:
    """The prefix and the title of each layout that the table has."""
    return {
        prefix: title
        for prefix, title in _LAYOUTS.items()
        if f"{prefix}_2" in embedding and embedding[f"{prefix}_2"].notna().any()
    }


def charts(tables: Tables) -> Iterator[Chart]:
    if has(tables, "embedding") and layouts(tables["embedding"]):
        axes = tables.get("embedding_axes")
        explained = {} if axes is None else dict(zip(axes["axis"], axes["variance_explained"], strict=True))
        yield Chart(
            "embedding",
            "The patients in two dimensions",
            "Each dot is a patient. PCA keeps the large distances. The other layouts keep only neighbours "
            "together, so the gaps between their islands, and the islands' sizes, mean little.",
            partial(_embedding, tables["embedding"], explained, colours_of(tables)),
        )


def _embedding(embedding: pd.DataFrame, explained: dict[str, float], colours: Colours) -> Figure:
    titles = layouts(embedding)
    sheet, step = Sheet(), PAGE / max(len(titles), 2)
    height = min(step - 0.5, 2.3)
    # In random order, so that no subtype lies on top of all others.
    patients = embedding.sample(frac=1, random_state=0)
    size = float(np.clip(70 / np.sqrt(len(patients)), 1.3, 4.2))
    for index, (prefix, title) in enumerate(titles.items()):
        names = [f"{'PC' if prefix == 'pca' else title} {number}" for number in (1, 2)]
        for number in (0, 1):
            if (axis := f"{prefix}_{number + 1}") in explained:
                names[number] += f" ({percent(explained[axis])} of variance)"
        left = index * step + 0.25
        axes = sheet.plot(left, 0.24, step - 0.45, height, names[0], names[1], ylabel_gap=0.06)
        axes.set(xticks=[], yticks=[])
        axes.xaxis.set_label_coords(0.5, -0.06 / height)
        sheet.title(left, 0.1, title, step)
        axes.scatter(
            patients[f"{prefix}_1"],
            patients[f"{prefix}_2"],
            s=size**2,
            c=[colours[name] for name in patients["subtype"]],
            edgecolors="white",
            linewidths=size / 16,
            alpha=0.9,
            rasterized=len(patients) > MOST_DOTS,
        )
    return sheet.finish(height + 0.58 + sheet.key(0.25, height + 0.58, colours, PAGE - 0.4))

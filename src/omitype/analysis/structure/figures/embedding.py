"""The patients in two dimensions."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from omitype.figures.chart import Chart, Colours, Tables, colours_of, has
from omitype.figures.page import FigurePage
from omitype.figures.plots.scatter import LAYOUTS, draw_embedding
from omitype.figures.style import PAGE
from omitype.figures.text import percent


def layouts(embedding: pd.DataFrame) -> dict[str, str]:
    """The prefix and the title of each layout that the table has."""
    return {
        prefix: title
        for prefix, title in LAYOUTS.items()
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
    page, step = FigurePage(), PAGE / max(len(titles), 2)
    height = min(step - 0.5, 2.3)
    for index, (prefix, title) in enumerate(titles.items()):
        axes = page.axes(index * step + 0.25, 0.24, step - 0.45, height, gaps=(0.06, 0.06))
        draw_embedding(axes, embedding, prefix, colours)
        page.title(index * step + 0.25, 0.1, title, step)
        for number, axis in enumerate((axes.xaxis, axes.yaxis), start=1):
            if (column := f"{prefix}_{number}") in explained:
                axis.set_label_text(f"{axis.get_label_text()} ({percent(explained[column])} of variance)")
    return page.finish(height + 0.58 + page.key(0.25, height + 0.58, colours, PAGE - 0.4))

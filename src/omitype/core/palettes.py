"""A palette as Python users hold it, in the words of the command line."""

from collections.abc import Iterable, Mapping
from typing import Any


def palette_entries(palette: Any) -> list[str]:
    """Text for each entry of a string, a list of colours, or a mapping from subtypes to colours."""
    if hasattr(palette, "items"):
        pairs: Mapping[object, object] = palette
        return [f"{name}={_colour_text(colour)}" for name, colour in pairs.items()]
    if isinstance(palette, str) or not isinstance(palette, Iterable):
        return [str(getattr(palette, "name", palette))]  # A colormap goes by its name.
    return [_colour_text(colour) for colour in palette]


def _colour_text(colour: Any) -> str:
    """Red, green and blue from 0 to 1, as seaborn gives them, become a code."""
    try:
        return "#" + bytes(round(255 * part) for part in colour[:3]).hex()
    except (TypeError, ValueError, IndexError):
        return str(colour)

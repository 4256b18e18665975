"""The user's colours for the subtypes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import is_color_like, to_hex

from omitype.core.errors import InputError
from omitype.core.labels import UNCLASSIFIED
from omitype.core.notices import examples
from omitype.core.palettes import palette_entries
from omitype.settings.options import Palette

_MOST_IN_A_SET = 20  # A longer colormap is a gradient.


def palette_words(palette: Palette) -> list[str]:
    """A palette as the command line spells it: one colormap's name, colours, or NAME=COLOUR for each.

    Raises
    ------
    InputError
        If it is none of those.
    """
    entries = palette_entries(palette)
    if any("=" in entry for entry in entries):
        # A subtype's name may hold a comma, and a colour never does.
        pairs = [re.findall(r"\s*([^=]+?)\s*=\s*([^,]*)(?:,|$)", entry) for entry in entries]
        if not all(pairs) or any("=" not in entry.rstrip(", ").rpartition(",")[2] for entry in entries):
            raise InputError("--palette: give every colour as NAME=COLOUR, or none.")
        return [f"{name}={_hex(colour)}" for found in pairs for name, colour in found]
    words = [word.strip() for entry in entries for word in entry.split(",") if word.strip()]
    maps = [name for name in colormaps if [name.lower()] == [word.lower() for word in words]]
    return maps[:1] or [_hex(word) for word in words]


def palette_table(palette: Palette, subtypes: Sequence[str]) -> pd.DataFrame:
    """The table `palette`: a `colour` for each `subtype` that the palette covers. Lists follow the subtypes' order."""
    words, names = palette_words(palette), [name for name in subtypes if name != UNCLASSIFIED]
    if any("=" in word for word in words):
        spelled = {name.casefold(): name for name in names} | {name: name for name in names}
        given = dict(word.rsplit("=", 1) for word in words)
        if unknown := [name for name in given if name not in spelled and name.casefold() not in spelled]:
            raise InputError(f"--palette: there is no subtype {examples(unknown)}. There are {examples(names, 10)}.")
        chosen = {spelled.get(name) or spelled[name.casefold()]: colour for name, colour in given.items()}
    else:
        if words and words[0] in colormaps:
            scale = colormaps[words[0]]
            places = np.arange(scale.N) if scale.N <= _MOST_IN_A_SET else np.linspace(0.1, 0.9, len(names))
            words = [to_hex(colour) for colour in scale(places)]
        if len(words) < len(names):
            raise InputError(
                f"--palette has {len(words)} colours for {len(names)} subtypes. Give more, or name the subtypes to "
                f"recolour, as in {names[0]}=teal."
            )
        chosen = dict(zip(names, words, strict=False))
    return pd.DataFrame({"subtype": list(chosen), "colour": list(chosen.values())})


def _hex(word: str) -> str:
    # An unquoted # starts a comment in a shell, so it may be left off.
    colour = re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", word.strip())
    if not is_color_like(colour) or colour.lower() == "none":
        raise InputError(f"--palette: '{colour}' is no colour. Give names such as teal, codes such as 1b9e77, or Set2.")
    return to_hex(colour)

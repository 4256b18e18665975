"""Labels: their width, their shortening, and numbers as journals print them."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font

from omitype.figures.style import SIZE

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_GLUE = "\N{NO-BREAK SPACE}"
MINUS, TIMES, DASH = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}", "\N{EN DASH}"


@lru_cache(maxsize=4096)
def _advance(character: str, font_file: str) -> float:
    """A character's width as a fraction of the font size. One that the font lacks counts as square."""
    font = FT2Font(font_file)
    font.set_size(100, 72)
    if not font.get_char_index(ord(character)):
        return 1.0
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def _widths(text: str, size: float, bold: bool) -> list[float]:
    font_file = findfont(FontProperties(weight="bold" if bold else "normal"))
    return [_advance(character, font_file) * size / 72 for character in text]


def width_of(text: str, size: float = SIZE, bold: bool = False) -> float:
    """A line's width in inches, in the current font. Laying it out, as matplotlib does, takes ten times as long."""
    return sum(_widths(text, size, bold))


def printable(label: object) -> str:
    """A label as one line, without control characters."""
    return _UNPRINTABLE.sub(" ", str(label)[:500]).strip()


def fit(label: object, width: float, size: float = SIZE, bold: bool = False) -> str:
    """A label as one printable line, cut with an ellipsis if it is wider than `width` inches."""
    text = printable(label)
    ellipsis, *widths = _widths("…" + text, size, bold)
    if sum(widths) <= width + 1e-6:
        return text
    return text[: max(sum(end + ellipsis <= width for end in accumulate(widths)), 1)].rstrip() + "…"


def wrapped(label: object, width: float, size: float = SIZE) -> list[str]:
    """A label in full, as lines of at most `width` inches. Only a word that is longer than a line is broken."""
    rest, lines = printable(label), []
    while (fitting := sum(end <= width + 1e-6 for end in accumulate(_widths(rest, size, False)))) < len(rest):
        end = max(rest.rfind(" ", 0, fitting + 1), rest.rfind("_", 0, fitting)) + 1 or max(fitting, 1)
        lines.append(rest[:end].rstrip())
        rest = rest[end:]
    return [*lines, rest]


def widest(labels: Iterable[object], limit: float, size: float = SIZE) -> float:
    """The room that a column of labels needs, up to `limit` inches."""
    return max((width_of(fit(label, limit, size), size) for label in labels), default=0.0)


def number(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with a true minus sign; a dash if there is none."""
    if not math.isfinite(value):
        return DASH if math.isnan(value) else "∞" if value > 0 else MINUS + "∞"
    if value == 0:
        return "0"
    if not 1e-3 <= abs(value) < 1e7:
        return _scientific(value)
    decimals = max(digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}")))), 0)
    return f"{value:,.{decimals}f}".replace("-", MINUS)


def decimal(value: float, places: int = 2) -> str:
    """A number to a fixed number of places, for columns that should line up."""
    return f"{value:z,.{places}f}".replace("-", MINUS) if math.isfinite(value) else number(value)


def percent(fraction: float) -> str:
    """A whole percentage, which is 0% or 100% only if it is exactly so."""
    if 0 < fraction <= 0.005 or 0.995 <= fraction < 1:
        return "<1%" if fraction < 0.5 else ">99%"
    return f"{fraction:.0%}" if math.isfinite(fraction) else DASH


def p_value(p: float, bound: bool = False) -> str:
    """A p-value to two significant digits, never 0. `bound` marks the least that permutations resolve."""
    # Tests stop at 1e-300, which a correction then multiplies.
    if p < 1e-250:
        return f"<{_GLUE}10{'-250'.translate(_SUPERSCRIPT)}"
    # Rounding must not carry a value across the line that readers look for.
    return (f"≤{_GLUE}" if bound else "") + number(p, 3 if 0.0495 <= p < 0.0505 else 2)


def p_equals(p: float, bound: bool = False, name: str = "p") -> str:
    """A p-value for a sentence: "p = 0.012", or "p ≤ ..." at a bound."""
    text = p_value(p, bound)
    return _GLUE.join([name, text] if text[0] in "≤<" else [name, "=", text])


def _scientific(value: float) -> str:
    mantissa, exponent = f"{value:.1e}".split("e")
    return _GLUE.join([mantissa.replace("-", MINUS), TIMES, f"10{str(int(exponent)).translate(_SUPERSCRIPT)}"])

"""The styles, font and scripts that every page holds."""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from omitype.figures.style import FONT_FAMILIES, FONT_FILES

_TEMPLATES = files("omitype.report") / "templates"


@cache
def style() -> str:
    """The figures' font, then report.css, then every other style sheet in templates/."""
    faces = [
        f'@font-face {{ font-family: "{FONT_FAMILIES[0]}"; font-weight: {"bold" if weight == "Bold" else "normal"}; '
        f"src: url(data:font/ttf;base64,{b64encode(file.read_bytes()).decode()}); }}"
        for weight, file in FONT_FILES.items()
    ]
    sheets = sorted(_ending(_TEMPLATES, ".css"), key=lambda file: file.name != "report.css")
    return "\n".join([*faces, *map(_text, sheets)])


@cache
def script() -> str:
    """The libraries under their licences, then our scripts, which only declare things until `start` is called."""
    vendor = _TEMPLATES / "vendor"
    libraries = [
        f"/*\n{_text(vendor / file.name.replace('.min.js', '.LICENSE'))}*/\n{_text(file)};"
        for file in _ending(vendor, ".js")
    ]
    ours = map(_text, _ending(_TEMPLATES / "scripts", ".js"))
    return "\n".join([*libraries, '(() => {\n"use strict";', *ours, "start();\n})();"])


def _ending(folder: Traversable, suffix: str) -> list[Traversable]:
    return sorted((file for file in folder.iterdir() if file.name.endswith(suffix)), key=lambda file: file.name)


def _text(file: Traversable) -> str:
    return file.read_text(encoding="utf-8")

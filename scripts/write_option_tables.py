"""Rewrite the manual's tables of options from their declarations in src/omitype/settings/options.py.

Usage: python scripts/write_option_tables.py
"""

import inspect
import json
import re
from collections import defaultdict
from pathlib import Path

from omitype.cli.app import COMMANDS
from omitype.preprocess import ViewOptions
from omitype.settings.options import OPTIONS, SECTIONS, OmicsOptions, declared

PAGES = [Path(__file__).parents[1] / "docs/reference" / name for name in ("settings.md", "commands.md")]
TABLE = re.compile(r"(<!-- generated: (.+) -->\n\n)(?:\|.*\n)*")


def table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in (header, *rows)]
    return lines[0] + "|---" * len(header) + "|\n" + "".join(lines[1:])


def usage(name, option):
    if option.metavar is None:
        return f"`--set {name}.KEY=VALUE`"
    return ", ".join(f"`{flag} {option.metavar}".rstrip() + "`" for flag in option.spellings(name))


def meaning(option, default):
    shown = option.unset if default in (None, (), {}) else f"`{json.dumps(default)}`"
    return shown, f"{option.text} {option.more}".rstrip()


def tables():
    made = {}
    for section, groups in SECTIONS.items():
        options = {name: option for name, (_, option) in declared(*groups).items() if name != "config"}
        rows = [(f"`{name}`", usage(name, each), *meaning(each, each.default)) for name, each in options.items()]
        made[section] = table(("Setting", "Option", "Default", "Meaning"), rows)
    rows = [
        (f"`{name}`", *meaning(option, getattr(ViewOptions(), name)))
        for name, (_, option) in declared(OmicsOptions).items()
    ]
    made["One omics"] = table(("Setting", "Default", "Meaning"), rows)

    by_commands = defaultdict(list)
    for name, (_, option) in OPTIONS.items():
        takers = [f"`{each.__name__}`" for each in COMMANDS if takes(each, name)]
        if takers:
            by_commands[", ".join(takers)].append(usage(name, option))
    made["Shared options"] = table(("Options", "Commands"), [(", ".join(by_commands[key]), key) for key in by_commands])
    return made


def takes(command, name):
    """The shared options are the keyword-only ones; `simulate` has an `omics` of its own."""
    parameter = inspect.signature(command).parameters.get(name)
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY


def rewritten(page):
    made = tables()
    return TABLE.sub(lambda found: found[1] + made[found[2]], page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(rewritten(page), encoding="utf-8")

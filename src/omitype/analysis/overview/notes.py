"""The notices as a list that says each thing once."""

import re
from collections.abc import Iterable

from omitype.report.wording import listed

# What a notice is about, such as an omics or an endpoint, and what it says of that.
_ABOUT = re.compile(r"([^:.']{1,60}): (.+)", re.DOTALL)


def condensed(messages: Iterable[str]) -> list[str]:
    """One note for each subject, and one for the subjects of which the same is said. Nothing is lost."""
    subjects: dict[tuple[str, bool], list[str]] = {}
    for message in dict.fromkeys(messages):
        if about := _ABOUT.fullmatch(message):
            subjects.setdefault((about[2], True), []).append(about[1])
        else:
            subjects[message, False] = []
    notes: dict[str | tuple[str, ...], str] = {}
    for (text, _), names in subjects.items():
        if not names:
            notes[text] = text
        elif tuple(names) in notes:
            notes[tuple(names)] += " " + re.sub(r"^[a-z](?=[a-z-]* )", lambda first: first[0].upper(), text)
        else:
            notes[tuple(names)] = f"{listed(names, len(names))}: {text}"
    return list(notes.values())

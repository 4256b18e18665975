"""The changes that a user asks for, and the order in which they are made."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self, TypeAlias

from omitype.clinical.cells import is_missing
from omitype.core.errors import InputError
from omitype.core.labels import UNCLASSIFIED
from omitype.core.notices import examples
from omitype.subtyping.revision.draft import Draft
from omitype.subtyping.tree import ROOT

MAX_NAME_LENGTH = 60

Splits: TypeAlias = str | Sequence[str] | Mapping[str, int | None] | None
Merges: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]] | None
Renames: TypeAlias = str | Sequence[str] | Mapping[str, str] | None


@dataclass
class Requests:
    """The steps that are still to be made, in the words of the command line."""

    level: int | None
    split: list[str]
    merge: list[str]
    rename: list[str]

    @classmethod
    def of(cls, level: int | None, split: Splits, merge: Merges, rename: Renames) -> Self:
        """From the forms that `omitype.revise` takes."""
        groups = [merge] if isinstance(merge, str) else list(merge or ())
        merges = [group if isinstance(group, str) else ",".join(map(str, group)) for group in groups]
        if groups and all(isinstance(group, str) and "," not in group for group in groups):
            merges = [",".join(merges)]
        requests = cls(level, _words(split), merges, _words(rename))
        if level is not None and (not str(level).isdecimal() or int(level) < 2):
            raise InputError(f"--level should be a whole number from 2, not {level!r}.")
        if not requests.words:
            raise InputError("Nothing is to be revised. Give --level, --split, --merge or --rename.")
        return requests

    @property
    def words(self) -> list[str]:
        steps = {"--level": [str(self.level)] if self.level else [], "--split": self.split}
        steps |= {"--merge": self.merge, "--rename": self.rename}
        return [word for flag, texts in steps.items() for text in texts for word in (flag, text)]

    def in_turn(self, draft: Draft) -> Iterator[tuple[str, int | None] | list[str] | dict[str, str]]:
        """A split, a merge or some renames, each as soon as the draft has the subtypes that it names."""
        split, merge, rename = list(self.split), list(self.merge), list(self.rename)
        while split or merge or rename:
            names = draft.named
            if text := next((text for text in split if text.strip() in names or _cut(text, names)), None):
                split.remove(text)
                yield _split(text, names)
            elif text := next((text for text in merge if set(_listed(text)) <= set(names)), None):
                merge.remove(text)
                yield _merge(text, names)
            elif ready := {text: pair for text in rename if (pair := _cut(text, names))}:
                rename = [text for text in rename if text not in ready]
                yield _renames(list(ready.values()))
            else:
                raise _unknown(split, merge, rename, list(names))


def _words(given: Splits | Renames) -> list[str]:
    if isinstance(given, Mapping):
        return [str(name) if value is None else f"{name}={value}" for name, value in given.items()]
    return [given] if isinstance(given, str) else list(map(str, given or ()))


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _cut(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """`NAME=REST`, where the name may hold that sign itself."""
    cuts = [(text[:place].strip(), text[place + 1 :]) for place, sign in enumerate(text) if sign == "="]
    return next((cut for cut in reversed(cuts) if cut[0] in names), None)


def _split(text: str, names: Collection[str]) -> tuple[str, int | None]:
    name, k = (text.strip(), "auto") if text.strip() in names else _cut(text, names) or (text, "")
    if k.strip() != "auto" and not (k.strip().isdecimal() and int(k) >= 2):
        raise InputError(f"--split {text}: the number of groups should be a whole number from 2, or 'auto'.")
    return name, None if k.strip() == "auto" else int(k)


def _merge(text: str, names: Collection[str]) -> list[str]:
    merged = list(dict.fromkeys(_listed(text)))
    if len(merged) < 2:
        raise InputError(f"--merge {text}: name two or more subtypes, joined by commas.")
    if len(merged) == len(names):
        raise InputError(f"--merge {text} would leave one subtype. Keep at least two.")
    return merged


def _renames(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for old, text in pairs:
        new = " ".join(unicodedata.normalize("NFC", text).split())
        if problem := _fault_in_name(new):
            raise InputError(f"--rename: {old} cannot be called {new[:80]!r}, which {problem}. Choose another name.")
        if renames.setdefault(old, new) != new:
            raise InputError(f"--rename: {old} is to be called both '{renames[old]}' and '{new}'. Keep one.")
    return renames


def _fault_in_name(name: str) -> str | None:
    faults = {
        "tables would read as no value": is_missing(name),
        "the results use for something else": name.casefold() in (UNCLASSIFIED, ROOT),
        "has a comma, the sign that separates names (to rename several, repeat --rename)": "," in name,
        "has a character that cannot be printed": not name.isprintable(),
        f"is longer than {MAX_NAME_LENGTH} characters": len(name) > MAX_NAME_LENGTH,
    }
    return next((fault for fault, applies in faults.items() if applies), None)


def _unknown(split: list[str], merge: list[str], rename: list[str], names: list[str]) -> InputError:
    if split:
        flag, name = "--split", split[0].partition("=")[0].strip()
    elif merge:
        flag, name = "--merge", next(name for name in _listed(merge[0]) if name not in names)
    elif "=" in rename[0]:
        flag, name = "--rename", rename[0].partition("=")[0].strip()
    else:
        return InputError(f"--rename {rename[0]}: expected OLD=NEW, such as {names[0]}=Basal.")
    folded = {each.casefold(): each for each in names}
    advice = "".join(f" Did you mean '{folded[near]}'?" for near in get_close_matches(name.casefold(), folded, 1, 0.85))
    return InputError(f"{flag}: there is no subtype '{name}'. At this step there are {examples(names, 50)}.{advice}")

"""Which columns of dates begin and end overall survival, judged by their names."""

import re
from collections.abc import Collection

from omitype.clinical.cells import plain_name

_DATE = re.compile(r"date(?:of)?|\b(?:dt|of|the|on|at|time|patient|pt|[dmy]{2,})\b")
_DEATH = re.compile(r"death|died|dead|deceased|decease|dod|dth|expired|dthdt")
_CONTACT = re.compile(
    r"(?:(?:last|latest|final|most recent|end) ?)(?:known |clinic(?:al)? )?"
    r"(?:follow(?:ed)? ?up|f ?u|fup|contact(?:ed)?|seen|visit|alive|known|news|observation|(?:vital )?status)"
    r"(?: (?:to be )?alive| visit)?|follow ?up|f ?u|l ?fu|dlfu?|dolfu?|dlc|dolc|censor(?:ed|ing)?|lstalvdt"
)
# Where follow-up starts, the most usual first.
_STARTS = (
    r"(?:(?:initial|first|primary|cancer|pathologic(?:al)?) )*(?:diagnos(?:is|ed)|diag|dx|dodx)",
    r"randomi[sz](?:ation|ed)|randdt|enrol+(?:ment|ed)|(?:study )?(?:entry|inclusion)|registration|baseline|index",
    r"(?:(?:initial|first|primary) )?(?:surgery|operation|resection|op|\w+ectomy)",
    r"(?:(?:treatment|therapy|follow ?up|study) )?start(?: (?:treatment|therapy|follow ?up))?",
)


def is_date_of_contact(column: str) -> bool:
    """Whether a column is named for the last contact, and not for the death too."""
    return _CONTACT.fullmatch(_stem(column)) is not None


def has_dated_name(column: str) -> bool:
    """Whether a column would start or end survival if it held dates."""
    stem = _stem(column)
    return bool(
        _DEATH.fullmatch(stem) or _ends_both_ways(stem) or is_date_of_contact(column) or _rank(stem) is not None
    )


def dated_span(dated: Collection[str]) -> tuple[str | None, str | None, list[str]]:
    """Among columns of dates: the start, the death, and those that end the follow-up of the living."""
    stems = {column: _stem(column) for column in sorted(dated)}
    starts = {column: rank for column, stem in stems.items() if (rank := _rank(stem)) is not None}
    death = next((column for column, stem in stems.items() if _DEATH.fullmatch(stem)), None)
    ends = [column for column, stem in stems.items() if _ends_both_ways(stem)] or [*filter(is_date_of_contact, stems)]
    return min(starts, key=starts.__getitem__, default=None), death, ends


def _stem(column: str) -> str:
    return " ".join(_DATE.sub(" ", plain_name(column)).split())


def _rank(stem: str) -> int | None:
    return next((at for at, form in enumerate(_STARTS) if re.fullmatch(form, stem)), None)


def _ends_both_ways(stem: str) -> bool:
    """As "date of death or last contact" does."""
    rest = " ".join(word for word in stem.split() if word != "or" and not _DEATH.fullmatch(word))
    return stem == "os" or (rest != stem and _CONTACT.fullmatch(rest) is not None)

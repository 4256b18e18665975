"""Which clinical columns could confound subtypes: told by what a name is the name of, and by the column's values."""

import re
from collections.abc import Callable

import pandas as pd

from omitype.clinical.cells import plain_name

# Words that do not change what is named: plate_id, plate_no and plate2 are all the plate.
_LABEL = r"(s|es)?( ?(id|no|nr|num|number|code|name|label|barcode|uuid|type|group|date|day|\d+))*$"
# Only as the last word, since run_time, chip_mutation and hospital_days name something else.
_BATCH = re.compile(
    r"batch"
    rf"|\b(plate|lane|chip|beadchip|slide|flow ?cell|platform|sentrix|run|kit|lot|plex|sequencer|scanner|instrument"
    rf"|operator|technician|lab|laboratory){_LABEL}"
    r"|\b(scan|scanning|seq|sequencing|extraction|processing|hybridi[sz]ation|prep|preparation|assay) (date|day|round)$"
)
_SITE = re.compile(
    rf"^(site|cohort|study){_LABEL}|\b(tss|cent(er|re)|hospital|institut(e|ion)"
    rf"|(source|collection|study|clinical|trial|recruitment|enroll?ment) site){_LABEL}"
)
_MEASURES = {
    "purity": re.compile(r"\b(purity|cellularity|tumou?r (content|fraction|nuclei))\b"),
    "depth": re.compile(r"\b((sequencing|seq|read) depth|(library|lib) size|(total|mapped|n) (reads|counts))\b"),
}
_ANSWER = re.compile(r"yes|no|true|false|pos(itive)?|neg(ative)?|present|absent|(non ?)?gcb|abc")
_ANATOMY = re.compile(
    r"\b(left|right|upper|lower|proximal|distal|primary|metasta\w+|lobe|node|nodal|liver|lung|brain|bone|skin|breast"
    r"|colon|rectum|cecum|stomach|antrum|ovary|omentum|kidney|pancreas|blood|marrow|head|neck|trunk|limb|extremity"
    r"|oral|tongue|\w*arynx|frontal|temporal)\b"
)
GROUPINGS = ("batch", "site")


def factor_of(name: str, known: pd.Series) -> str | None:
    """`batch`, `site`, `purity`, `depth` or None, for a column with these known values."""
    words = plain_name(name)
    if measure := next((factor for factor, pattern in _MEASURES.items() if pattern.search(words)), None):
        return measure
    # Batches are shared by their patients, as measurements and identifiers are not.
    if not 2 <= known.nunique() <= len(known) / 2:
        return None
    if _BATCH.search(words) and ("batch" in words or not _mostly(known, _ANSWER.fullmatch)):
        return "batch"
    # A tumour's site is anatomy, not the hospital.
    if _SITE.search(words) and not _mostly(known, lambda level: _ANSWER.fullmatch(level) or _ANATOMY.search(level)):
        return "site"
    return None


def _mostly(known: pd.Series, holds: Callable[[str], object]) -> bool:
    shares = known.value_counts(normalize=True)
    return bool(shares[[bool(holds(plain_name(level))) for level in shares.index]].sum() >= 0.5)

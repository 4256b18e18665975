"""Find samples whose omics belong to different patients, and say whose they are likely to be."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from omitype.core.notices import Notice, examples
from omitype.preprocess import Prepared
from omitype.subtyping.pairing import SUSPECT, Pairing, pair_up

COLUMNS = ["sample", "omics", "best_match", "compared_with", "own_agreement", "match_agreement", "omics_identified"]
# Agreements, in standard deviations above that of strangers: what a match needs, and each half of an exchange.
MIN_MATCH = 3.0
MIN_EXCHANGE = 2.25
# Omics whose true pairs agree less than this tell groups apart, but not patients.
MIN_TYPICAL = 2.2
# Omics that share few dimensions, very exactly, never reach those. A match then needs this share of the typical
# agreement, and to gain this many spreads on both patients' own.
EXACT_SHARE, EXACT_GAIN = 0.8, 6.0
# A partner who is no suspect is unlikely. That takes this many spreads of shortfall, and this lead on the runner-up.
GRAVE, CLEAR_LEAD = 4.0, 1.0
# The log likelihood ratio at which a third omics takes a side.
DECISIVE = 3.0
# These keep time and memory in proportion to the patients.
MAX_SUSPECTS = 2000
BLOCK = 128


class Match(NamedTuple):
    """The `omics` profile filed under `sample` is of the same person as the `other` profile of `partner`."""

    sample: int
    omics: str
    partner: int
    other: str

    def mirrored(self) -> "Match":
        return Match(self.partner, self.other, self.sample, self.omics)


Pairings = Mapping[tuple[str, str], Pairing]


def find_mismatches(data: Prepared) -> pd.DataFrame:
    """The profiles that do not fit their patient's other omics and do fit another patient's.

    Returns
    -------
    pandas.DataFrame
        The `omics` profile of `sample` has `match_agreement` with the `compared_with` profile of `best_match`, and
        only `own_agreement` with its own. `omics_identified` says whether the remaining omics show that `omics` is
        the one out of place; if not, it may as well be `compared_with`. docs/sample-mix-ups.md has the method.
    """
    pairings: dict[tuple[str, str], Pairing] = {}
    matches = []
    for first, second in combinations(data.views, 2):
        if pairing := pair_up(data.views[second], data.views[first], len(data)):
            pairings |= {(second, first): pairing, (first, second): pairing.swapped()}
            matches += _matches(pairing, second, first)
    rows = []
    for match, identified in _blamed(matches, pairings, list(data.views)):
        pairing = pairings[match.omics, match.other]
        agreements = pairing.own[match.sample], pairing.agreement(match.sample, match.partner)
        sample, partner = data.samples[[match.sample, match.partner]]
        rows.append((sample, match.omics, partner, match.other, *np.round(agreements, 2), identified))
    table = pd.DataFrame(rows, columns=COLUMNS)
    order = ["sample", "omics", "omics_identified", "match_agreement"]
    table = table.sort_values(order, ascending=[True, True, False, False], kind="stable")
    return table.drop_duplicates(["sample", "omics"]).reset_index(drop=True)


def mismatch_notices(table: pd.DataFrame) -> Iterator[Notice]:
    """One caution that names the samples in a table from `find_mismatches`, if it has any."""
    if table.empty:
        return
    parts = []
    identified = table["omics_identified"].astype(bool)
    for omics, rows in table[identified].groupby("omics"):
        parts.append(f"The {omics} of {_samples(rows)} fits another patient's omics and not its own.")
    for (omics, other), rows in table[~identified].groupby(["omics", "compared_with"]):
        parts.append(
            f"The {other} and {omics} of {_samples(rows)} seem to be of different patients; which of the two is out "
            "of place cannot be told."
        )
    yield Notice(
        f"Samples may be mixed up. {' '.join(parts)} They were used as given. evidence/sample_mismatches.tsv "
        "names the likely partners: check them, correct the IDs and run again.",
        "caution",
    )


def _samples(rows: pd.DataFrame) -> str:
    return f"{len(rows):,} sample{'s' if len(rows) > 1 else ''} ({examples(rows['sample'], 10)})"


def _matches(pairing: Pairing, omics: str, other: str) -> list[Match]:
    """Search from both sides. Between two suspects, a match is always told from the side of `omics`."""
    if pairing.typical < MIN_TYPICAL:
        return []
    matches = [Match(sample, omics, partner, other) for sample, partner in _partners(pairing).items()]
    for sample, partner in _partners(pairing.swapped()).items():
        match = Match(sample, other, partner, omics)
        matches.append(match.mirrored() if pairing.shortfall(pairing.own[partner]) > SUSPECT else match)
    return list(dict.fromkeys(matches))


def _partners(pairing: Pairing) -> dict[int, int]:
    """The patients whose first profile does not fit their own second, each with the one whose second it does fit."""
    shortfall = pairing.shortfall(pairing.own)
    suspects = np.flatnonzero(shortfall > SUSPECT)
    suspects = suspects[np.argsort(pairing.own[suspects], kind="stable")[:MAX_SUSPECTS]]
    first, second = np.nan_to_num(pairing.first), np.nan_to_num(pairing.second)
    found: dict[int, int] = {}
    exchanges: dict[int, int] = {}
    for start in range(0, len(suspects), BLOCK):
        block = suspects[start : start + BLOCK]
        partners, best, lead = _best_of_others(first[block], second, block, pairing)
        is_mutual = _best_of_others(second[partners], first, partners, pairing)[0] == block
        in_return = pairing.standardised(np.einsum("ij,ij->i", first[partners], second[block]))
        gain = (best - np.maximum(pairing.own[block], pairing.own[partners])) / pairing.spread
        both_suspect = (shortfall[partners] > SUSPECT) & (gain > SUSPECT)
        is_exact = (best > EXACT_SHARE * pairing.typical) & (gain > EXACT_GAIN)
        is_plain = (shortfall[block] > GRAVE) & (pairing.shortfall(best) < 1) & (lead > CLEAR_LEAD)
        chosen = is_mutual & (is_exact | ((best > MIN_MATCH) & (both_suspect | is_plain)))
        found |= zip(block[chosen].tolist(), partners[chosen].tolist(), strict=True)
        exchanged = both_suspect & (np.minimum(best, in_return) > MIN_EXCHANGE)
        exchanged &= in_return > np.maximum(pairing.own[block], pairing.own[partners]) + SUSPECT * pairing.spread
        exchanges |= zip(block[exchanged].tolist(), partners[exchanged].tolist(), strict=True)
    return {partner: sample for sample, partner in exchanges.items()} | exchanges | found


def _best_of_others(
    profiles: np.ndarray, candidates: np.ndarray, owners: np.ndarray, pairing: Pairing
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each profile the candidate, not its owner, that agrees most; that agreement; and its lead on the next."""
    cosines, places = profiles @ candidates.T, np.arange(len(profiles))
    cosines[places, owners] = -np.inf
    chosen = cosines.argmax(axis=1)
    best = pairing.standardised(cosines[places, chosen])
    cosines[places, chosen] = -np.inf
    return chosen, best, best - pairing.standardised(cosines.max(axis=1))


def _blamed(matches: list[Match], pairings: Pairings, names: list[str]) -> list[tuple[Match, bool]]:
    """Each match with the profile that is out of place first, and whether the other omics showed which that is."""
    identified, unsettled = [], []
    votes = {
        match: sum(_vote(match, third, pairings) for third in names if third not in (match.omics, match.other))
        for match in matches
    }
    for match in matches:
        # The two halves of an exchange are one event.
        tally = votes[match] + votes.get(match._replace(sample=match.partner, partner=match.sample), 0)
        if tally:
            identified.append(match if tally > 0 else match.mirrored())
        else:
            unsettled.append(match)
    explained = {match[:3] for match in identified}
    unsettled = [match for match in unsettled if not explained & {match[:3], match.mirrored()[:3]}]
    return [(match, True) for match in identified] + [(match, False) for match in unsettled]


def _vote(match: Match, third: str, pairings: Pairings) -> int:
    """Whether a third omics takes the two matched profiles for the partner's (1), for the sample's (-1), or neither."""
    evidence = np.zeros(2)
    for patient, omics in (match[:2], match.mirrored()[:2]):
        if pairing := pairings.get((omics, third)):
            agreements = np.array([pairing.agreement(patient, owner) for owner in (match.partner, match.sample)])
            evidence += np.nan_to_num(pairing.typical * (agreements - pairing.typical / 2))
    # A poor profile fits nobody, so a side is taken only for a likeness.
    if evidence.max() < DECISIVE or np.ptp(evidence) < DECISIVE:
        return 0
    return 1 if evidence[0] > evidence[1] else -1

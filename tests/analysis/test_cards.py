"""The cards at the top of the page, and the notes."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omitype import Cohort, analysis
from omitype.analysis.cards.topic import CARDS
from omitype.analysis.overview.notes import condensed
from omitype.clinical import interpret
from omitype.report import write_report
from omitype.report.blocks import Results
from omitype.report.wording import feature_name
from tests.report import awkward

LABELS = pd.Series(np.repeat(["A", "B", "C"], 40), [f"P{i:03}" for i in range(120)], name="subtype")
SUBTYPES = {"subtypes": LABELS.rename_axis("sample").reset_index()}


def cards_of(tables, summary=None):
    [cards] = CARDS.sections[0].build(Results(SUBTYPES | tables, summary or {}))
    return cards


def said(cards, label, subtype):
    [trait] = [trait for trait in cards.traits if trait.label == label]
    return [f"{line.lead} {line.text}".strip() for line in trait.lines.get(subtype, ())] or [trait.otherwise]


def survival(days, event=1):
    clinical = interpret(pd.DataFrame({"os_days": days, "os_event": event}, index=LABELS.index))
    return analysis.compare_survival(LABELS, clinical).tables


def test_a_subtype_is_ranked_only_against_those_that_it_clearly_differs_from():
    usual = np.linspace(100, 4000, 40)
    cards = cards_of(survival(np.r_[usual, usual + 1, usual / 1.7]))
    assert said(cards, "Overall survival", "C")[0].startswith("Worse than A and B")
    assert said(cards, "Overall survival", "A")[0].startswith("Better than C")
    assert said(cards, "Overall survival", "A")[1:] == [
        f"{np.mean(usual > 1826.25):.0%} at 5 years",
        "40 events among 40",
    ]
    assert cards.sizes["A"] == "40 patients (33%)"


def test_equal_outcomes_are_not_ranked_and_few_events_are_owned_up_to():
    cards = cards_of(survival(np.tile(np.linspace(20, 300, 40), 3), np.arange(120) % 20 == 0))
    assert said(cards, "Overall survival", "B") == ["No clear difference", "Only 2 events among 40"]


def test_a_card_owns_up_to_a_split_without_evidence():
    stability = pd.DataFrame({"subtype": list("ABC"), "stability": 0.45, "mean_confidence": 0.6})
    splits = pd.DataFrame({"first": ["A", "B"], "second": ["B+C", "C"], "grade": ["graded", "none"], "returned": True})
    cards = cards_of({"subtype_stability": stability, "splits": splits})
    assert said(cards, "Confidence", "C")[2:] == ["No evidence for its split from B"]
    assert said(cards, "Confidence", "A")[2:] == []


def test_a_card_names_the_planted_markers_and_no_noise():
    alike = np.tile(np.random.default_rng(0).normal(size=(40, 30)), (3, 1))
    views = {name: pd.DataFrame(alike.copy(), LABELS.index).add_prefix(name) for name in ("x", "noise")}
    views["x"].loc[LABELS == "A", "x3"] += 4
    views["x"].loc[LABELS == "A", "x7"] -= 6
    views["noise"] = views["noise"].iloc[:81]
    tables = analysis.find_markers(analysis.labelled_omics(Cohort(views), LABELS)).tables
    cards = cards_of(tables)
    assert said(cards, "Markers in x", "A") == ["Higher x3", "Lower x7"]
    assert said(cards, "Markers in x", "B") == said(cards, "Markers in noise", "A") == ["No clear marker"]
    assert said(cards, "Markers in noise", "C") == ["Too few patients have it"]
    assert [trait.label for trait in cards.traits] == ["Markers in noise", "Markers in x"]


def test_known_classes_are_shares_of_those_who_have_one():
    truth = pd.Series(["x"] * 36 + ["y"] * 4 + ["y"] * 18 + ["z"] * 12 + [None] * 50, LABELS.index, name="pam")
    cards = cards_of(analysis.compare_with_truth(LABELS, truth).tables)
    assert [said(cards, "Known classes ('pam')", name) for name in "ABC"] == [
        ["90% x"],
        ["60% y, 40% z", "Of the 30 with a class"],
        ["None is known"],
    ]


def test_methylation_and_another_organs_signature_claim_no_more_than_they_show():
    sets = {"subtype": "A", "omics": "m", "layer": "methylation", "up": "a; b; c", "down": None}
    match = {"subtype": "A", "published_class": "S1", "cancer": "liver cancer", "study": "X", "study_recurs": False}
    tables = {
        "pathway_subtypes": pd.DataFrame([sets | {"more_active": None, "less_active": None}]),
        "resemblance_subtypes": pd.DataFrame([match]),
    }
    assert said(cards_of(tables), "Pathways", "A") == ["More methylated a; b"]
    assert said(cards_of(tables), "Resembles", "A") == ["No clear match"]


def test_one_patients_outcome_is_on_no_card():
    labels = LABELS.mask(LABELS.index == "P000", "lone")
    clinical = interpret(pd.DataFrame({"os_days": np.arange(120) % 7 + 1, "os_event": 1}, index=LABELS.index))
    tables = analysis.compare_survival(labels, clinical).tables | {"subtypes": labels.to_frame()}
    assert said(cards_of(tables), "Overall survival", "lone") == ["Too few patients"]


def test_without_evidence_the_cards_are_of_groups():
    stability = pd.DataFrame({"subtype": list("ABC"), "stability": 0.3, "mean_confidence": 0.5})
    cards = cards_of({"subtype_stability": stability}, {"subtypes_supported": False, "structure": "none"})
    assert "subtype" not in cards.title
    assert "do not show subtypes" in cards.note
    assert "dissolves" in said(cards, "Confidence", "A")[1]


def test_names_on_cards_stay_text_and_many_cards_fold(tmp_path):
    names = [awkward.SCRIPT, '"><b>a-b', *"cdefghijkl"]
    labels = pd.Series(np.repeat(names, 10), LABELS.index, name="subtype")
    counts = analysis.compare_with_truth(labels, labels.rename(awkward.SCRIPT)).tables
    assert write_report(tmp_path, {"subtypes": labels.rename_axis("sample").reset_index()} | counts, {}) == []
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    cards = re.findall(r'<article class="card".*?</article>', page, re.DOTALL)
    assert len(cards) == 12
    assert "The other 6" in page
    assert not any("<script" in card or "<b>" in card for card in cards)
    assert f"100% {awkward.SCRIPT}" in html.unescape("".join(cards))


@pytest.mark.parametrize(
    ("feature", "gene", "shown"),
    [
        ("2064", "ERBB2", "2064 (ERBB2)"),
        ("ENSG00000141736", "ERBB2", "ENSG00000141736 (ERBB2)"),
        ("cg00000029|RBL2", "RBL2", "cg00000029|RBL2"),
        ("hsa-mir-577", "MIR577", "hsa-mir-577"),
        ("cg00000029", None, "cg00000029"),
    ],
)
def test_an_accession_has_its_gene_beside_it(feature, gene, shown):
    assert feature_name(feature, gene) == shown


def test_notes_say_each_thing_once():
    notes = ["a: 5 rows.", "b: 6 rows.", "Done.", "a: it was logged.", "c: late.", "d: late.", "Done."]
    assert condensed(notes) == ["a: 5 rows. It was logged.", "b: 6 rows.", "Done.", "c and d: late."]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["a: ", "b: ", ""]), st.sampled_from(["1.", "2.", "3."]))))
def test_no_note_is_lost(parts):
    notes = condensed(subject + text for subject, text in parts)
    for subject, text in parts:
        assert any(text in note and subject[:1] in note.split(":")[0].split() for note in notes if subject) or (
            not subject and text in notes
        )

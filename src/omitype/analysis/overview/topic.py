"""Who was included, and what was dropped, imputed or assumed."""

from collections.abc import Iterator

import pandas as pd

from omitype.analysis.overview import figures as cohort
from omitype.analysis.overview.summary import describe_cohort
from omitype.analysis.topics import Topic
from omitype.figures.text import decimal, p_value
from omitype.report.blocks import Block, Items, Results, Section, Table, Text
from omitype.report.wording import cell_text, count, counted, listed

_DROPPED = {
    "n_constant": "Constant",
    "n_mostly_missing": "Mostly missing",
    "n_sex_linked": "Tell the sex",
    "n_less_variable": "Less variable",
}


def _build(results: Results) -> Iterator[Block]:
    yield Text(_coverage(results))
    yield from cohort.charts(results.tables)
    if results.has("preprocessing"):
        yield _preprocessing(results.tables["preprocessing"])
    if results.has("missingness"):
        yield Table(
            "The subtypes against the pattern of missing omics",
            ["Omics", "Patients without it", "Cramér's V", "p", "Flagged"],
            [
                [
                    row.omics,
                    count(row.n_missing),
                    decimal(row.cramers_v),
                    p_value(row.p),
                    "yes" if row.flagged else "no",
                ]
                for row in results.rows("missingness")
            ],
            ["missingness"],
            "Cramér's V is 0 if lacking an omics is unrelated to the subtype, and 1 if the subtype gives it away.",
            folded=not results.tables["missingness"]["flagged"].any(),
        )
    if notes := list(_notes(results)):
        yield Text("What was read, left out or filled in", "heading")
        yield from notes


def _notes(results: Results) -> Iterator[Block]:
    notes = [notice["message"] for notice in results.summary.get("notices", ()) if notice["level"] != "caution"]
    if notes:
        yield Items(notes, folded=f"Show the {len(notes):,} notes" if len(notes) > 20 else "")


def _coverage(results: Results) -> str:
    everyone = results.summary.get("n_samples") or len(results.tables["subtypes"])
    if not results.has("omics_presence", "omics_patterns"):
        return f"This report covers {counted(everyone, 'patient')}."
    omics = results.tables["omics_presence"]["omics"].unique()
    everyone = results.tables["omics_patterns"]["n_patients"].sum()
    complete = sum(row.n_patients for row in results.rows("omics_patterns", n_omics=len(omics)))
    text = f"This report covers {counted(everyone, 'patient')} and {len(omics)} omics: {listed(omics)}."
    if len(omics) == 1:
        return text
    if complete == everyone:
        return f"{text} Every patient has all of them."
    return f"{text} Of these patients, {complete:,} {'has' if complete == 1 else 'have'} every omics."


def _preprocessing(table: pd.DataFrame) -> Table:
    dropped = {column: title for column, title in _DROPPED.items() if table[column].any()}
    numbers = {"n_patients": "Patients", "n_features_read": "Features read"} | dropped
    numbers |= {"n_features_used": "Features used", "n_imputed": "Values imputed"}
    return Table(
        "The omics, and how they were prepared for clustering",
        ["Omics", "Values", "Transform", *numbers.values()],
        [
            [
                row["omics"],
                cell_text(row["kind"]).replace("_", " "),
                cell_text(row["transform"]),
                *(count(row[n]) for n in numbers),
            ]
            for row in table.to_dict("records")
        ],
        ["preprocessing"],
        "The columns between features read and features used count those left out, by reason." if dropped else "",
        align="lll",
    )


_GUIDE = "Check here that the patients and features are the ones that you meant to study."
COHORT = Topic(
    "cohort",
    [Section("cohort", "Cohort", _GUIDE, _build)],
    analyse=lambda context: describe_cohort(context.cohort, context.labels),
    charts=[cohort.charts],
)
NOTES = Topic("notes", [Section("notes", "Notes", "What was read, left out or filled in.", _notes)])

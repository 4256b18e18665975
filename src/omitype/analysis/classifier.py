"""How well the subtypes can be told in new patients."""

from collections.abc import Iterator

from omitype.analysis.topics import Topic
from omitype.figures.text import percent
from omitype.report.blocks import Block, Results, Section, Strong, SubtypeCell, Table, Text
from omitype.report.wording import count, counted, listed


def _build(results: Results) -> Iterator[Block]:
    if (agreement := results.summary.get("classifier_agreement")) is not None:
        yield Text(
            f"In cross-validation, the saved classifier gives {percent(agreement)} of the patients the subtype that "
            "the fit gave them. Apply it to other patients with:"
        )
        yield Text("omitype predict OUT/model NEW_INPUT -o NEW_OUT", "code")
    if results.has("signature", "signature_agreement"):
        features = results.tables["signature"].iloc[:-1]  # The last row holds the intercepts.
        yield Text(
            f"A signature of {counted(len(features), 'feature')} in {features['omics'].iloc[0]} can be used without "
            f"omitype: {listed(features['feature'], len(features))}."
        )
        *subtypes, overall = results.rows("signature_agreement")
        yield Table(
            "Agreement of the signature with the fit",
            ["Subtype", "Patients", "Agreement"],
            [
                [name, count(row.n_patients), percent(row.agreement)]
                for name, row in [*((SubtypeCell(row.subtype), row) for row in subtypes), (Strong("All"), overall)]
            ],
            ["signature", "signature_agreement"],
            "Features and weights were chosen without the patient who is scored.",
        )


_SECTION = Section(
    "classifier",
    "New patients",
    "Agreement within this cohort is the best case; only a second cohort can confirm the subtypes.",
    _build,
)
CLASSIFIER = Topic("classifier", [_SECTION])

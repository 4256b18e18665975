"""`omitype train`."""

from typing import TYPE_CHECKING

from omitype.cli.options import Inputs, Out, Overwrite, with_settings
from omitype.cli.outcome import save_and_show
from omitype.cli.run import Subtypes
from omitype.cli.terminal import say
from omitype.results.output import Destination
from omitype.settings.options import TrainOptions

if TYPE_CHECKING:
    from omitype.results.result import Result
    from omitype.settings.values import Settings


@with_settings(TrainOptions)
def train(inputs: Inputs, subtypes: Subtypes, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Train a classifier for any labels, such as published subtypes, and cross-validate it."""
    destination = Destination(out, "train", overwrite, [*inputs, subtypes, *settings.files])
    from omitype.workflows.train import train_command

    save_and_show(train_command(inputs, subtypes, settings), destination, _show_accuracy)


def _show_accuracy(result: "Result") -> None:
    from omitype.analysis.classifier import accuracy_in_words

    table = result.tables["classifier_accuracy"]
    say(f"{result.findings.k} subtypes among {result.findings.n_samples:,} patients", bold=True)
    say(accuracy_in_words(table))
    say()
    width = max(map(len, table["subtype"]))
    for row in table.to_dict("records"):
        say(
            f"  {row['subtype']:<{width}} {row['n_correct']:>6,} of {row['n_patients']:>6,}  {row['sensitivity']:>4.0%}"
        )
    say()

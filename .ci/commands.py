"""Run every `omitype` command line in the Markdown pages given, on a small cohort under the names that they use.

This is for the how-to pages, whose other examples are fragments; examples.py runs whole pages.
The commands share this process, so the libraries load once. Those that need the network or a cluster are left out.
"""

import re
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from typer.testing import CliRunner

from omitype import simulate
from omitype.cli.app import app

BLOCK = re.compile(r"^```\w*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^omitype (?!download |.*--scheduler).*", re.MULTILINE)


def invent_files() -> None:
    cohort = simulate.cohort(40, 3, omics={"mrna": 45, "protein": 30}, separation=9, seed=0)
    clinical, mrna, protein = cohort.clinical, cohort.views["mrna"], cohort.views["protein"]
    for folder in ("my_study", "new_patients", "../ms"):
        Path(folder).mkdir()
    tables = {
        "my_study/mrna.tsv": mrna,
        "my_study/protein.tsv": protein,
        "my_study/clinical.tsv": clinical.assign(
            pam50=clinical["subtype"],
            batch=[f"plate {row % 2}" for row in range(len(clinical))],
            follow_up=clinical["os_days"] / 30.4,
            outcome=clinical["os_event"].map({0: "well", 1: "death"}).mask(clinical["age"] > 70, "relapse"),
        ),
        "new_patients/mrna.tsv": mrna[:5],
        "second_cohort.tsv": mrna,
        "outcomes.tsv": clinical,
        "labels.tsv": clinical["subtype"],
        "../ms/intensities.txt": protein,
    }
    for name, table in tables.items():
        table.to_csv(name, sep="\t")
    Path("genes.txt").write_text("\n".join(mrna.columns[:30]), encoding="utf-8")
    clinical.to_csv("follow_up.csv")
    mrna.to_excel("export_final2.xlsx")


def run(line: str) -> None:
    words = shlex.split(line, comments=True)[1:]
    if "-o" in words:  # A page's examples are alternatives, and may name the same folder.
        shutil.rmtree(words[words.index("-o") + 1], ignore_errors=True)
    outcome = CliRunner().invoke(app, words, catch_exceptions=False)
    if outcome.exit_code:
        sys.exit(f"{line}\nended with status {outcome.exit_code}:\n{outcome.output}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (start := Path(scratch) / "start").mkdir()
        with chdir(start):
            invent_files()
            run("omitype fit my_study --method kmeans -k 3 -o out")
        for number, page in enumerate(map(Path, sys.argv[1:])):
            if lines := COMMAND.findall("".join(BLOCK.findall(page.read_text(encoding="utf-8")))):
                with chdir(shutil.copytree(start, start.with_name(f"page{number}"))):
                    for line in lines:
                        run(line)
                sys.stdout.write(f"{page.name}: {len(lines)} commands ran\n")

"""Run every `omitype` command line in the Markdown pages given, on the demo cohort under the names that they use.

This is for the how-to pages, whose other examples are fragments; examples.py runs whole pages.
Commands that need the network or a cluster are left out.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import pandas as pd

BLOCK = re.compile(r"^```\w*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^omitype (?!download |.*--scheduler).*", re.MULTILINE)


def invent_files(folder: Path) -> None:
    demo = Path(str(files("omitype") / "data" / "demo"))
    for name in ("my_study", "new_patients"):
        shutil.copytree(demo, folder / name)
    clinical = pd.read_csv(demo / "clinical.tsv", sep="\t", index_col=0)
    for name, separator in (("follow_up.csv", ","), ("outcomes.tsv", "\t")):
        clinical.to_csv(folder / name, sep=separator)
    clinical["subtype"].dropna().to_csv(folder / "labels.tsv", sep="\t")
    clinical.assign(
        pam50=clinical["subtype"],
        batch=[f"plate {row % 3}" for row in range(len(clinical))],
        follow_up=clinical["os_days"] / 30.4,
        outcome=clinical["os_event"].map({0: "well", 1: "death"}).mask(clinical["age"] > 70, "relapse"),
    ).to_csv(folder / "my_study/clinical.tsv", sep="\t")
    mrna, protein = (pd.read_csv(demo / f"{name}.tsv.gz", sep="\t", index_col=0) for name in ("mrna", "rppa"))
    mrna.to_excel(folder / "export_final2.xlsx")
    mrna.to_csv(folder / "second_cohort.tsv", sep="\t")
    (folder.parent / "ms").mkdir()
    protein.to_csv(folder.parent / "ms/intensities.txt", sep="\t")


def run(line: str, folder: Path) -> None:
    words = shlex.split(line, comments=True)
    if "-o" in words:  # A page's examples are alternatives, and may name the same folder.
        shutil.rmtree(folder / words[words.index("-o") + 1], ignore_errors=True)
    subprocess.run([sys.executable, "-m", *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (start := Path(scratch) / "start").mkdir()
        invent_files(start)
        run("omitype fit my_study --method kmeans -k 3 -o out", start)
        for number, page in enumerate(map(Path, sys.argv[1:])):
            if lines := COMMAND.findall("".join(BLOCK.findall(page.read_text(encoding="utf-8")))):
                folder = shutil.copytree(start, start.with_name(f"page{number}"))
                for line in lines:
                    run(line, folder)
                sys.stdout.write(f"{page.name}: {len(lines)} commands ran\n")

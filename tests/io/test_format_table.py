"""The table of formats is all that a new format must join."""

import numpy as np

from omitype import read
from omitype.io.formats import FORMATS
from omitype.io.tables import Matrix


def test_one_more_line_reads_one_more_format(write, mrna, same, monkeypatch):
    def read_pairs(file, found):
        samples, values = zip(*(line.split("=") for number, line in file.lines if number > 1), strict=True)
        values = np.array(values, dtype=np.float32)[:, None]
        found.matrices.append(
            Matrix(file.source.name, file.source.origin, values, [*samples], ["EGFR"], patients="rows")
        )

    formats = [(lambda file: file.first_line == "%pairs", read_pairs), *FORMATS]
    monkeypatch.setattr("omitype.io.recognition.FORMATS", formats)
    write("mrna.tsv", mrna)
    cohort = read(write("protein.txt", "%pairs\nP-0=1.5\nP-1=2.5\n").parent)
    assert cohort.views["protein"]["EGFR"].to_dict() == {"P-0": 1.5, "P-1": 2.5}
    assert set(cohort.checksums) == {"mrna.tsv", "protein.txt"}
    same(cohort.views["mrna"], mrna)

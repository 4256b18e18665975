import numpy as np
import pandas as pd
from typer.testing import CliRunner

from omitype.cli.app import app


def test_a_survival_p_says_how_many_patients_it_rests_on(tmp_path):
    rng, patients = np.random.default_rng(0), pd.Index([f"P{number}" for number in range(40)], name="sample")
    (folder := tmp_path / "in").mkdir()
    values = rng.normal(size=(40, 30)) + 3 * (np.arange(40) % 2)[:, None] * rng.normal(size=30)
    pd.DataFrame(values, patients).add_prefix("g").to_csv(folder / "mrna.csv")
    survival = {"os_days": rng.integers(50, 2000, 24), "os_event": [1, 1, 0] * 8}
    pd.DataFrame(survival, patients[:24]).to_csv(folder / "clinical.csv")
    options = ["-o", str(tmp_path / "out"), "--method", "kmeans", "-k", "2", "--jobs", "1"]
    output = CliRunner().invoke(app, ["fit", str(folder), *options]).output
    assert "from 24 of 40 patients (16 events)" in " ".join(output.split())

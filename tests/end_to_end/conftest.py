import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from omitype import simulate
from omitype.cli.app import app


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process. An unexpected exception fails the test, as a traceback would."""

    def invoke(*words, expect=0):
        outcome = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
        assert outcome.exit_code == expect, outcome.output
        return outcome

    return invoke


@pytest.fixture(scope="session")
def cohort():
    return simulate.cohort(n_patients=60, n_subtypes=3, omics={"mrna": 60, "mirna": 30}, separation=9, seed=3)


@pytest.fixture(scope="session")
def tables(cohort):
    """Tests change copies of these."""
    return cohort.views | {"clinical": cohort.clinical}


@pytest.fixture(scope="session")
def write_study():
    def write(folder, tables):
        folder.mkdir()
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.tsv", sep="\t")
        return folder

    return write


@pytest.fixture(scope="session")
def study(tables, write_study, tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("inputs") / "study", tables)


@pytest.fixture(scope="session")
def quick():
    """Options for a fit whose quality does not matter."""
    return "--method", "kmeans", "-k", "3", "--jobs", "1"


@pytest.fixture(scope="session")
def fitted(cli, study, quick, tmp_path_factory):
    """One finished `omitype fit`. Tests that write to it take a copy."""
    folder = tmp_path_factory.mktemp("fitted") / "out"
    printed = cli("fit", study, *quick, "-o", folder).stdout
    return SimpleNamespace(folder=folder, printed=printed, summary=json.loads((folder / "summary.json").read_text()))


@pytest.fixture(scope="session")
def snapshot():
    return lambda folder: {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def no_drawing(monkeypatch):
    """Leave out the figures, which take most of a report's time."""
    from omitype.report import figure_files

    blank = figure_files.Rendered("<svg></svg>", b"%PDF", 1.0)
    monkeypatch.setattr("omitype.report.render_all", lambda charts: nullcontext([blank] * len(charts)))

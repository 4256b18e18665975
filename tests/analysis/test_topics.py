"""The registry of topics, and the example in docs/adding-a-section.md."""

import pickle
import re
import subprocess
import sys
from ast import literal_eval
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omitype
from omitype import figures
from omitype.analysis import Findings, topics
from omitype.report import write_report
from tests.report.awkward import tables_of

GUIDE = (Path(__file__).parents[2] / "docs/adding-a-section.md").read_text(encoding="utf-8")
LABELS = pd.Series(list("ab" * 6), [f"P{i:02}" for i in range(12)])


def described(**sizes):
    rng = np.random.default_rng(0)
    views = {name: pd.DataFrame(rng.normal(size=(n, 8)), LABELS.index[:n]) for name, n in sizes.items()}
    return omitype.characterise(omitype.Cohort(views), LABELS, jobs=1)


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The guide's file and its line, beside one other topic."""
    (tmp_path / "completeness.py").write_text(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1])
    [line] = literal_eval(re.search(r"```text\n(.*)", GUIDE)[1])
    monkeypatch.setattr(omitype.analysis, "__path__", [*omitype.analysis.__path__, str(tmp_path)])
    monkeypatch.setattr(topics, "REGISTRY", [("omitype.analysis.overview.topic:COHORT", ["subtypes"]), line])
    yield
    del sys.modules["omitype.analysis.completeness"], omitype.analysis.completeness


def page_of(result, folder):
    assert write_report(folder, tables_of(result), result.summary) == []
    return (folder / "report.html").read_text(encoding="utf-8")


def test_one_file_and_one_line_bring_a_table_a_figure_a_section_a_sentence_and_a_citation(example, tmp_path):
    result = described(mrna=12, protein=9)
    page = page_of(result, tmp_path)
    table = pd.read_csv(tmp_path / "tables/completeness.tsv", sep="\t", index_col="subtype")
    assert table["share"].to_dict() == pytest.approx({"a": 5 / 6, "b": 4 / 6}, abs=1e-6)
    assert len(figures.draw("completeness", tables_of(result)).axes[0].patches) == 2
    assert (tmp_path / "figures/completeness.svg").exists()
    expected = ["at least 67% of the patients", 'id="completeness"', "counted as complete with", "Rubin (1976)"]
    places = [page.index(text) for text in expected]
    assert places == sorted(places)
    [chart] = topics.topics()[-1].charts[0](tables_of(result))
    assert pickle.loads(pickle.dumps(chart)).draw().axes


def test_a_skipped_topic_says_what_to_supply_and_cites_nothing(example, tmp_path):
    result = described(mrna=12)
    page = page_of(result, tmp_path)
    assert result.summary["skipped"] == {"completeness": "Supply at least 2 omics."}
    assert "Supply at least 2 omics." in page
    assert "Rubin" not in page
    assert "completeness" not in figures.available(tables_of(result))


READER = topics.Topic("reader", [], lambda context: Findings({"seen": context.tables["subtype_sizes"]}))


def test_a_topic_reads_the_tables_of_those_before_it(monkeypatch):
    names = ["omitype.analysis.overview.topic:COHORT", f"{__name__}:READER"]
    monkeypatch.setattr(topics, "REGISTRY", [(name, ["subtypes"]) for name in names])
    assert described(mrna=12).tables["seen"]["n_patients"].tolist() == [6, 6]


def test_names_are_distinct():
    assert len({topic.name for topic in topics.topics()}) == len(topics.REGISTRY)
    for page in ("subtypes", "comparison", "validation"):
        names = [section.name for topic in topics.topics(page) for section in topic.sections]
        assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("work", "library"), [("omitype.fit", "matplotlib"), ("import omitype.report.figure_files", "scipy")]
)
def test_fitting_and_drawing_do_not_load_each_others_libraries(work, library):
    code = f"import sys, omitype; {work}; sys.exit({library!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

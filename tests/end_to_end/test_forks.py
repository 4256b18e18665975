import pytest

from omitype.core.forking import forks_allowed


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("omitype.core.parallel.cpu_count", lambda: 2)
    token = forks_allowed.set(True)
    yield
    forks_allowed.reset(token)


def test_forks_change_no_file_of_a_run(cli, study, tmp_path, snapshot, no_drawing):
    files = []
    for jobs in (1, 2):
        cli("run", study, "--jobs", jobs, "-o", out := tmp_path / str(jobs))
        # These two quote the command.
        (out / "summary.json").unlink()
        (out / "report.html").unlink()
        files.append(snapshot(out))
    assert files[0] == files[1]


def test_bad_input_is_explained_alike(cli, tmp_path):
    (table := tmp_path / "mrna.tsv").write_text("sample\tA\tB\nP1\t1\t2\t3\nP2\t1\t2\nP3\t4\t5\n")
    first, second = (cli("fit", table, "--jobs", jobs, "-o", tmp_path / "out", expect=2).stderr for jobs in (1, 2))
    assert first == second
    assert "line 2" in first

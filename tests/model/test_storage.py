import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

import omitype
from omitype import InputError
from omitype.model import storage

VERSION_1 = Path(__file__).parent / "version_1"
VERSION_2 = Path(__file__).parent / "version_2"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(VERSION_1 / "model", tmp_path / "model"))


def edit(folder, **changes):
    content = json.loads((folder / "model.json").read_text()) | changes
    (folder / "model.json").write_text(json.dumps(content))


def recorded(fixture, name):
    return pd.read_csv(fixture / f"{name}.tsv", sep="\t", index_col=0, keep_default_na=False, na_values="NA")


def patients_of(fixture):
    return omitype.Cohort(
        {name: recorded(fixture, name) for name in ("mrna", "methylation")}, recorded(fixture, "clinical")
    )


@pytest.mark.parametrize("fixture", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_a_model_of_each_version_gives_its_recorded_answers(fixture):
    found = omitype.load(fixture / "model").predict(patients_of(fixture))
    pd.testing.assert_frame_equal(
        found, recorded(fixture, "expected"), atol=1e-4, check_dtype=False, check_index_type=False
    )


def test_a_version_2_model_keeps_what_version_1_lacks():
    model = omitype.load(VERSION_2 / "model")
    content = json.loads((VERSION_2 / "model" / "model.json").read_text())
    arrays = safetensors.numpy.load_file(VERSION_2 / "model" / "weights.safetensors")
    assert content["format_version"] == 2
    assert "clustered by k-means" in model.description.clustering
    np.testing.assert_array_equal(model.tightness, arrays["held_out.tightness"])
    for place, omics in enumerate(model.omics.values()):
        assert arrays[f"omics.{place}.marks"].size
        np.testing.assert_array_equal(omics.marks, arrays[f"omics.{place}.marks"])
        np.testing.assert_array_equal(omics.counts, arrays[f"omics.{place}.counts"])


def test_the_result_or_a_file_of_the_model_will_do(folder):
    for path in (folder.parent, str(folder), folder / "model.json"):
        assert omitype.load(path).learned == ("S1", "S2", "S3")


def test_other_line_endings_are_no_damage(folder):
    manifest = folder / "model.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert omitype.load(folder).method == "kmeans"


def test_no_model(tmp_path):
    with pytest.raises(InputError, match=r"holds no model\.json.*OUT/model"):
        omitype.load(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        omitype.load(tmp_path / "absent")


def test_a_newer_model(folder):
    edit(folder, format_version=3, novelty=True)
    with pytest.raises(InputError, match=r"version 3, which is newer .* Upgrade"):
        omitype.load(folder)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"[]", b"{}", b"\xff\xfe\x00", b'{"format_version": "one"}'])
def test_a_lost_or_overwritten_file(folder, name, content):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=r"is damaged: .* fit again"):
        omitype.load(folder)


def test_any_changed_byte_of_the_weights_is_noticed(folder):
    original = (folder / "weights.safetensors").read_bytes()

    @settings(derandomize=True, deadline=None, max_examples=25)
    @given(st.integers(0, len(original) - 1))
    def check(place):
        (folder / "weights.safetensors").write_bytes(
            original[:place] + bytes([original[place] ^ 1]) + original[place + 1 :]
        )
        with pytest.raises(InputError, match="has changed since it was saved"):
            omitype.load(folder)

    check()


def test_an_edited_manifest_is_noticed(folder):
    edit(folder, learned=["S3", "S2", "S1"])
    with pytest.raises(InputError, match="has changed since it was saved"):
        omitype.load(folder)


def test_arrays_of_the_wrong_shape_are_refused_whatever_the_checksum(folder):
    arrays = safetensors.numpy.load_file(folder / "weights.safetensors")
    weights = safetensors.numpy.save(arrays | {"omics.0.centre": arrays["omics.0.centre"][1:]})
    (folder / "weights.safetensors").write_bytes(weights)
    content = json.loads((folder / "model.json").read_text())
    del content["checksum"]
    edit(folder, checksum=storage._checksum(content, weights))
    with pytest.raises(InputError, match=r"omics\.0\.centre has the wrong shape"):
        omitype.load(folder)


def test_loading_and_predicting_import_no_heavy_library():
    script = (
        "import sys, omitype; model = omitype.load(sys.argv[1]); "
        "model.predict(omitype.read(sys.argv[1] + '/mrna.tsv', clinical=sys.argv[1] + '/clinical.tsv')); "
        "print(*{'torch', 'sklearn', 'scipy.stats', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, VERSION_1], text=True).strip() == ""


def test_saving_replaces_a_model_only_when_told_to(folder):
    model = omitype.load(folder)
    with pytest.raises(InputError, match="already holds a model"):
        model.save(folder)
    (folder / "weights.safetensors").write_bytes(b"")
    model.save(folder, overwrite=True)
    assert omitype.load(folder).sizes == model.sizes


def test_a_model_reads_files_itself():
    model = omitype.load(VERSION_1 / "model")
    files = [VERSION_1 / f"{name}.tsv" for name in ("mrna", "methylation", "clinical")]
    pd.testing.assert_frame_equal(model.predict(files), model.predict(omitype.read(*files)))

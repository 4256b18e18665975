"""Files that R itself wrote, by r_files/write.R."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omitype import InputError, read
from omitype.clinical import interpret

FILES = Path(__file__).with_name("r_files")
GENES = ["ATM", "BRCA1", "BRCA2", "CDH1", "EGFR", "ERBB2", "ESR1", "FOXA1", "GATA3", "KRAS", "PTEN", "SMAD4"]
MRNA = pd.DataFrame(np.add.outer(np.arange(1.5, 7), np.arange(10, 130, 10)), [f"P{n}" for n in range(1, 7)], GENES)
MRNA.iloc[1, 0] = np.nan


@pytest.mark.parametrize(
    "name",
    [
        *(f"matrix_{kind}.rds" for kind in ("gzip", "bzip2", "xz", "ascii")),
        *("sparse.rds", "frame.rds", "tibble.rds", "one_object.rda", "ranged.rds", "ranged_list.rds"),
        *("old_assays.rds", "tximport.rds"),
    ],
)
def test_one_table_is_an_omics_named_by_its_file(name, same):
    same(read(FILES / name).views[name.partition(".")[0]], MRNA)


def test_integers_keep_their_gaps_whichever_way_round(same):
    same(read(f"rna={FILES / 'matrix_plain.rds'}").views["rna"], MRNA - 0.5)


@pytest.mark.parametrize("name", ["workspace.RData", "expression_set.rds", "summarized.rds", "multi_assay.rds"])
def test_factors_dates_encodings_and_gaps_reach_the_clinical_table(name):
    clinical = read(FILES / name).clinical
    assert clinical["age"].fillna(0).tolist() == [51, 0, 53, 54, 55, 56]
    assert clinical["site"].fillna("").tolist() == ["Zürich", "Bern", "", "Bern", "Bern", "Zürich"]
    assert clinical.loc["P1", ["town", "diagnosed", "last_seen"]].tolist() == ["Genève", "2015-01-01", "2015-04-11"]
    assert clinical["died"].fillna(-1).tolist() == [1, 0, 1, 1, -1, 0]


def test_a_workspace_gives_its_tables_and_names_the_rest(same, said):
    cohort = read(FILES / "workspace.RData")
    assert list(cohort.views) == ["mrna"]
    same(cohort.views["mrna"], MRNA)
    assert all(f"[{name}]" in said(cohort) for name in ("helper", "bytes", "fit", "borrowed", "promised"))


def test_a_list_may_hold_any_format(same):
    cohort = read(FILES / "list.rds")
    same(cohort.views["mrna"], MRNA)
    assert cohort.views["mutation"].loc["P2"].loc[lambda row: row == 1].index.tolist() == ["BRCA1", "FOXA1"]
    survival = interpret(cohort.clinical).endpoints[0].data
    assert survival.to_dict("list") == {"days": [500, 1000, 1500, 2000, 2500, 3000], "event": [1, 0, 1, 1, 0, 0]}


def test_the_first_assay_that_is_a_measurement_counts(same, said):
    cohort = read(FILES / "summarized.rds")
    same(cohort.views["summarized"], MRNA - 0.5)
    assert "'counts' is used, and not 'length', 'tpm'" in said(cohort)
    assert "lists are left out ('drugs')" in said(cohort)
    assert "".join(cohort.clinical["plate"]) == "aaaabb"
    probes = MRNA.set_axis([f"{200001 + at}_at" for at in range(12)], axis="columns")
    same(read(FILES / "expression_set.rds").views["expression_set"], probes)


def test_ranges_without_names_go_by_place():
    assert read(FILES / "peaks.rds").views["peaks"].loc["P1", "chr2:2000-2049"] == 21.5


def test_the_sample_map_ties_each_assays_columns_to_patients(same):
    cohort = read(FILES / "multi_assay.rds")
    same(cohort.views["mrna"], MRNA)
    same(cohort.views["protein"], MRNA[:5])


def test_an_r_file_may_be_the_clinical_table():
    assert read(FILES / "frame.rds", clinical=FILES / "summarized.rds").clinical.loc["P3", "age"] == 53


@pytest.mark.parametrize(("name", "message"), [("unnamed.rds", "set its rownames"), ("two_signals.rds", "getBeta")])
def test_what_cannot_be_clustered_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        read(FILES / name)


@pytest.mark.parametrize("name", ["matrix_gzip.rds", "matrix_bzip2.rds", "matrix_xz.rds", "matrix_plain.rds"])
def test_a_file_that_is_cut_short_is_refused(name, write):
    with pytest.raises(InputError, match="damaged"):
        read(write(name, (FILES / name).read_bytes()[:-6]))


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["multi_assay.rds", "list.rds", "sparse.rds"]), st.floats(0, 0.999), st.integers(0, 255))
def test_a_changed_byte_never_crashes(tmp_path_factory, name, place, byte):
    content = bytearray(gzip.decompress((FILES / name).read_bytes()))
    content[int(place * len(content))] = byte
    path = tmp_path_factory.mktemp("r") / name
    path.write_bytes(content)
    try:
        assert len(read(path).samples)
    except InputError as error:
        assert str(error)

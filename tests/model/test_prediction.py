import numpy as np
import pandas as pd
import pytest

import omitype
from omitype import Cohort, InputError, simulate
from omitype.core import genes
from omitype.model.matching import match_features
from omitype.preprocess import ViewOptions
from tests.model.studies import OMICS, accuracy, changed, halves, model_of, study, truth


def identical(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_new_patients_get_their_planted_subtype():
    model, _, new = study()
    table = model.predict(new)
    assert list(table.reset_index()) == [
        *("sample", "subtype", "confidence", "p_S1", "p_S2", "p_S3", "omics"),
        *("coverage", "information", "out_of_distribution", "reason"),
    ]
    assert accuracy(table, new) > 0.95
    called = table[table["reason"] == ""]
    np.testing.assert_allclose(called.filter(like="p_").sum(axis="columns"), 1, atol=1e-5)
    assert (called["confidence"] == called.filter(like="p_").max(axis="columns")).all()
    assert ((table["coverage"] == 1) == new.presence.all(axis="columns")).all()


@pytest.mark.parametrize("omics", OMICS)
def test_one_omics_is_enough(omics):
    model, _, new = study()
    table = model.predict({omics: new.views[omics]})
    assert accuracy(table, new) > 0.85
    assert set(table["omics"]) == {omics}


def test_saved_or_not_alone_or_together_in_any_order_the_answers_are_identical(tmp_path):
    model, _, new = study()
    rng = np.random.default_rng(0)
    new = changed(new, mrna=new.views["mrna"].mask(rng.random(new.views["mrna"].shape) < 0.1))
    model.save(tmp_path)
    loaded, together = omitype.load(tmp_path), model.classify(new)
    alone = [loaded.classify(new.subset([sample])) for sample in new.samples[:25]]
    identical(pd.concat(each.subtypes for each in alone), together.subtypes[:25])
    np.testing.assert_array_equal(np.vstack([each.scores for each in alone]), together.scores[:25])
    backwards = {name: table.iloc[::-1, ::-1] for name, table in reversed(new.views.items())}
    identical(loaded.predict(backwards), together.subtypes)


def test_an_empty_column_is_an_absent_one():
    model, _, new = study()
    mrna = new.views["mrna"]
    identical(model.predict({"mrna": mrna.iloc[:, :90]}), model.predict({"mrna": mrna.iloc[:, :90].reindex_like(mrna)}))


@pytest.mark.parametrize("width", [30, 300])
def test_probabilities_are_calibrated_where_subtypes_overlap(width):
    old, new = halves(simulate.cohort(1600, 3, omics={"protein": 300}, separation=3, seed=2))
    table = model_of(old).predict({"protein": new.views["protein"].iloc[:, :width]}).query("reason == ''")
    assert len(table) > 700
    for _, part in table.groupby(table["confidence"] > table["confidence"].median()):
        assert accuracy(part, new) == pytest.approx(part["confidence"].mean(), abs=0.07)


def test_too_few_features_leave_a_patient_unclassified():
    model, _, new = study()
    table = model.predict({"methylation": new.views["methylation"].iloc[:, :5]})
    assert set(table["subtype"]) == {"unclassified"}
    assert table["reason"].str.startswith("low coverage").all()
    assert (table["confidence"] == 0).all() and table["p_S1"].isna().all()


def test_features_that_say_nothing_are_low_coverage_however_many():
    cohort = simulate.cohort(400, 3, omics={"protein": 60}, separation=10, seed=4)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 100)), cohort.samples).add_prefix("noise")
    old, new = halves(changed(cohort, protein=cohort.views["protein"].join(noise)))
    table = model_of(old).predict({"protein": new.views["protein"].filter(like="noise").iloc[:, :30]})
    assert set(table["subtype"]) == {"unclassified"}
    assert table["reason"].str.contains("what tells subtypes apart").mean() > 0.9


def test_a_patient_with_only_an_unknown_omics_is_listed_and_unclassified():
    model, _, new = study()
    mrna = new.views["mrna"]
    prediction = model.classify({"MRNA": mrna.iloc[1:], "lipids": mrna})
    assert prediction.subtypes["reason"].iloc[0] == "low coverage: none of the model's features was measured"
    assert any("lipids is not used" in notice.message for notice in prediction.notices)


def test_unknown_omics_and_features_are_errors_that_say_what_to_do():
    model, _, new = study()
    with pytest.raises(InputError, match="as in methylation=FILE"):
        model.predict({"array": new.views["methylation"]})
    with pytest.raises(InputError, match="mrna has none of the model's features"):
        model.predict({"mrna": new.views["protein"]})


def test_features_match_across_id_types_and_spellings():
    wanted = pd.Index(["GATA3", "ESR1|2099", "7157", "hsa-mir-21", "C1orf43", "ERBB2", "absent"])
    given = pd.Index(["2064", "ENSG00000107485.12", "esr1", "TP53", "hsa.miR.21", "C1ORF43", "ERBB2"])
    assert match_features(wanted, given).tolist() == [1, 2, 3, 4, 5, 6, -1]
    assert match_features(pd.Index(["7157"]), pd.Index(["ENSG00000141510", "TP53"])).tolist() == [1]
    assert match_features(pd.Index(["7157", "TP53"]), pd.Index(["ENSG00000141510"])).tolist() == [-1, 0]


def gene_names(count):
    entrez = pd.Index(np.arange(1000, 9000, 3).astype(str))
    known = genes.symbols(entrez).notna() & ~genes.sex_linked(entrez, whole_x=True)
    return entrez[known][:count], genes.symbols(entrez)[known][:count]


def test_genes_that_were_not_clustered_stand_in_under_other_ids():
    entrez, symbols = gene_names(400)
    cohort = simulate.cohort(300, 3, omics={"protein": 400}, separation=9, seed=5)
    table = cohort.views["protein"].set_axis(symbols, axis="columns") * np.geomspace(0.1, 5, 400)
    old, new = halves(changed(cohort, protein=table))
    model = model_of(old, default=ViewOptions(max_features=150))
    spare = ~symbols.isin(model.omics["protein"].features[:150])
    prediction = model.classify({"protein": new.views["protein"].set_axis(entrez, axis="columns").loc[:, spare]})
    assert prediction.coverage[["n_matched", "n_reserve_matched"]].values.tolist() == [[0, 250]]
    assert accuracy(prediction.subtypes, new) > 0.9
    assert "250 features were matched under another name" in prediction.notices[0].message


def test_many_genes_in_reserve_that_say_nothing_are_low_coverage():
    cohort = simulate.cohort(200, 3, omics={"protein": 100}, separation=9, seed=5)
    noise = pd.DataFrame(np.random.default_rng(0).normal(0, 0.1, (200, 500)), cohort.samples)
    table = cohort.views["protein"].join(noise).set_axis(gene_names(600)[1], axis="columns")
    old, new = halves(changed(cohort, protein=table))
    model = model_of(old, default=ViewOptions(max_features=100))
    assert set(model.predict({"protein": new.views["protein"].iloc[:, 100:]})["subtype"]) == {"unclassified"}


@pytest.mark.parametrize("missing", ["complete", "median", "knn"])
def test_every_rule_for_missing_values_gives_a_model(missing):
    old, new = halves(simulate.cohort(240, 3, omics=OMICS, separation=9, missing_omics=0.1, missing_values=0.05))
    assert accuracy(model_of(old, missing=missing).predict(new), new) > 0.9


def test_mutations_and_calls_alone():
    old, new = halves(simulate.cohort(400, 2, omics={"mutation": 200, "cnv": 200}, separation=10, seed=6))
    model = model_of(old)
    assert accuracy(model.predict(new), new) > 0.9
    assert accuracy(model.predict(new, calibrate=True), new) > 0.9
    with pytest.raises(InputError, match=r"not all 0 or 1.*--calibrate"):
        model.predict({"mutation": new.views["mutation"] * 0.3})


def test_outcomes_do_not_reach_the_model():
    model, old, new = study()
    identical(model_of(Cohort(old.views), truth(old)).predict(new), model.predict(new))


@pytest.mark.parametrize("n_patients", [4, 5, 6, 7, 9, 12, 20])
@pytest.mark.parametrize("width", [1, 3, 50])
def test_tiny_cohorts_give_a_model_that_works_or_says_why_not(n_patients, width, tmp_path):
    cohort = simulate.cohort(n_patients, 2, omics={"protein": width}, separation=20, size_ratio=1)
    model_of(cohort).save(tmp_path)
    model = omitype.load(tmp_path)
    if model.learned:
        assert accuracy(model.predict(cohort), cohort) > (0.7 if width > 1 else 0.3)
    else:
        assert n_patients < 12
        with pytest.raises(InputError, match="cannot classify patients"):
            model.predict(cohort)


def test_tables_in_memory_are_read_one_patient_at_a_time(caplog):
    caplog.set_level("INFO")
    old, new = halves(simulate.cohort(120, 2, omics={"protein": 200}, separation=8, seed=2))
    model = model_of(changed(old, protein=old.views["protein"] + 25))
    table = new.views["protein"] + 25
    table.iloc[:, 0] = 0  # not detected
    # Most of the others have a negative value, so their zeros are measurements.
    table.iloc[10:, 1] = -0.5
    alone, together = (model.predict({"protein": part}) for part in (table[:10], table))
    assert (alone["coverage"] < 1).all()
    identical(alone, together[:10])
    assert "read as not detected" in caplog.text

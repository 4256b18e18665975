import pandas as pd
import pytest

from omitype.core.genes import sex_linked, symbols


@pytest.mark.parametrize(
    "name",
    ["GATA3", "gata3", "GATA3|2625", "?|2625", "2625", "ENSG00000107485", "ENSG00000107485.18|GATA3"],
)
def test_every_spelling_gives_the_symbol(name):
    assert symbols(pd.Index([name]))[0] == "GATA3"


def test_old_symbols_are_updated_and_the_id_settles_ambiguous_ones():
    found = symbols(pd.Index(["HIST1H4F", "C10orf54", "MLL2|8085", "MLL2", "cg00000029", "V12"]))
    assert found[:3].tolist() == ["H4C6", "VSIR", "KMT2D"]
    assert found[3:].isna().all()


def test_numbered_columns_are_not_entrez_ids():
    assert symbols(pd.RangeIndex(10_000)).isna().all()
    assert not sex_linked(pd.RangeIndex(10_000), whole_x=True).any()


def test_sex_linked_features():
    always = ["RPS4Y1", "KDM5D|8284", "xist", "chrX:100-200", "peak_chrY_5", "Xq21.1"]
    always += ["cg00050873", "cg00050873_BC21", "ch.X.97129969R"]
    on_x = ["AR", "CD99"]
    never = ["TP53", "chr1:5-9", "XPA", "X1", "YAP1", "cg00000029"]
    features = pd.Index(always + on_x + never)
    assert features[sex_linked(features, whole_x=False)].tolist() == always
    assert features[sex_linked(features, whole_x=True)].tolist() == always + on_x


@pytest.mark.parametrize("form", ["rna_{0}", "{0}_RNA", "mRNA:{0}", "{0} ({1})", "{2}_{0}"])
def test_decorated_names_do_not_hide_sex(form):
    known = [("KDM5D", 8284, "ENSG00000012817"), ("GATA3", 2625, "ENSG00000107485")]
    features = pd.Index([form.format(*gene) for gene in known])
    assert symbols(features).tolist() == ["KDM5D", "GATA3"]
    assert sex_linked(features, whole_x=False).tolist() == [True, False]


@pytest.mark.parametrize("features", [["gene_8284", "gene_2625"], ["8284_at", "2625_at"], ["rna_XIST", "pT308_AKT1"]])
def test_only_a_shared_tag_around_a_name_is_passed_over(features):
    assert symbols(pd.Index(features)).isna().all()

import numpy as np
import pandas as pd
import pytest

from omitype import read
from omitype.io.formats.maf import variant_class

MAF = """Hugo_Symbol\tNCBI_Build\tStart_Position\tVariant_Classification\tTumor_Sample_Barcode
TP53\tGRCh38\t10\tMissense_Mutation\ta
TP53\tGRCh38\t10\tIntron\ta
TP53\tGRCh38\t20\tFrame_Shift_Del\ta
KMT2D\tGRCh38\t30\tSilent\tb
KMT2D\tGRCh38\t40\tNonsense_Mutation\tc
KRAS\tGRCh38\t50\tIn_Frame_Ins\tc
"""
NAN = np.nan


@pytest.fixture
def study(write):
    write("data_mutations.txt", MAF)
    write("data_cna.txt", "Hugo_Symbol\ta\tb\tc\nKMT2D\t0\t0\t2\nKRAS\t0\t-2\t0\nTP53\t0\t0\t0\n")
    write("data_gene_panel_small.txt", "stable_id: SMALL\ndescription: Two genes\ngene_list: TP53\tMLL4\tKMT2D\n")
    write("gene_panels/old.txt", "stable_id: OLD\ngene_list:\tKRAS2\tTP53\n")
    matrix = "SAMPLE_ID\tmutations\tcna\nA\tSMALL\tOLD\nb\tOLD\tNA\nc\tNA\tNA\nd\tSMALL\tNA\ne\tNA\tNA\n"
    return write("data_gene_panel_matrix.txt", matrix).parent


def test_a_maf_keeps_each_mutation_once_with_its_class(write):
    genome = read(write("m.maf", MAF.replace("Hugo_", "Hugo ")), sample_map={"a": "Ann"}).genome
    assert genome.build == "hg38"
    assert len(read({"m": pd.read_csv(write("m.maf", MAF), sep="\t")}).genome.variants) == 5
    assert genome.variants.to_numpy().tolist() == [
        ["Ann", "TP53", "frameshift"],
        ["Ann", "TP53", "missense"],
        ["b", "KMT2D", "silent"],
        ["c", "KMT2D", "nonsense"],
        ["c", "KRAS", "in-frame"],
    ]


def test_classes_in_each_vocabulary():
    classes = {
        "silent": ["3'UTR", "Splice_Region", "synonymous SNV", "intron_variant&non_coding_transcript_variant"],
        "missense": ["nonsynonymous SNV", "missense_variant;splice_region_variant"],
        "in-frame": ["nonframeshift deletion", "disruptive_inframe_insertion"],
        "frameshift": ["Frame_Shift_Ins", "frameshift_variant"],
        "nonsense": ["stop_gained", "stopgain"],
        "splice": ["Splice_Site", "splice_donor_variant,intron_variant"],
        "other": ["Nonstop_Mutation", "Translation_Start_Site", "De_novo_Start_InFrame", ""],
    }
    for name, terms in classes.items():
        assert [variant_class(term) for term in terms] == [name] * len(terms)


def test_genes_off_a_patients_panel_are_missing(study):
    cohort = read(study)
    assert cohort.clinical is None
    assert "data_gene_panel_small.txt" in cohort.checksums
    mutations = [[0, NAN, 1], [NAN, 0, 0], [1, 1, 0], [0, NAN, 0]]
    np.testing.assert_array_equal(cohort.views["data_mutations"], mutations)
    np.testing.assert_array_equal(cohort.views["data_cna"], [[NAN, 0, 0], [0, -2, 0], [2, 0, 0]])
    np.testing.assert_array_equal(read(study / "data_mutations.txt").views["data_mutations"], mutations)


def test_a_models_gene_is_unmutated_only_on_the_panel(study):
    view = read(study, features={"data_mutations": ["EGFR", "TP53"]}).views["data_mutations"]
    np.testing.assert_array_equal(view["EGFR"], [NAN, NAN, 0, NAN])


def test_a_panel_without_its_file_is_estimated_but_not_for_new_patients(write, said):
    genes, samples = [f"G{at:02}" for at in range(60)], pd.Index([f"P{at:02}" for at in range(60)], name="SAMPLE_ID")
    table = pd.DataFrame(np.random.default_rng(0).random((60, 60)) < 0.3, samples, genes, dtype=int)
    table.iloc[:30, 40:] = 0
    write("data_gene_matrix.txt", pd.DataFrame({"mutations": ["A"] * 30 + ["B"] * 30}, samples))
    folder = write("mutations.tsv", table).parent
    cohort = read(folder)
    assert cohort.views["mutations"].isna().sum().tolist() == [0] * 40 + [30] * 20
    assert "no file lists the genes of the panel 'A', 'B'" in said(cohort)
    assert read(folder, features={"mutations": genes}).views["mutations"].notna().all(axis=None)


def test_a_studys_phosphoproteome_is_an_omics_and_its_drug_responses_are_not(write):
    def profile(name, kind, datatype, first, assay=""):
        fields = (
            f"genetic_alteration_type: {kind}\ndatatype: {datatype}\ngeneric_assay_type: {assay}\nstable_id: {name}"
        )
        write(f"meta_{name}.txt", f"cancer_study_identifier: s\n{fields}\ndata_filename: data_{name}.txt\n")
        header, rows = first
        lines = [f"{row}\t{at}.5\t0.1\t-1.2" for at, row in enumerate(rows)]
        return write(f"data_{name}.txt", "\n".join([f"{header}\tP1\tP2\tP3", *lines])).parent

    sites = "ENTITY_STABLE_ID\tNAME\tGENE_SYMBOL\tPHOSPHOSITE", [f"TP53_pS{at}\tp53\tTP53\tS{at}" for at in range(30)]
    proteins = "Composite.Element.REF", [f"{gene}|{gene}" for gene in ("TP53", "MYC", "KRAS", "ATM", "APC", "ALK")]
    profile("phosphoproteome", "GENERIC_ASSAY", "LIMIT-VALUE", sites, "PHOSPHOSITE_QUANTIFICATION")
    profile("treatment_ic50", "GENERIC_ASSAY", "LIMIT-VALUE", sites, "TREATMENT_RESPONSE")
    profile("protein_quantification", "PROTEIN_LEVEL", "LOG2-VALUE", proteins)
    views = read(profile("rppa_zscores", "PROTEIN_LEVEL", "Z-SCORE", proteins)).views
    assert list(views) == ["data_phosphoproteome", "data_protein_quantification", "data_rppa_zscores"]
    assert views["data_phosphoproteome"].loc["P1"].to_dict() == {f"TP53_pS{at}": at + 0.5 for at in range(30)}

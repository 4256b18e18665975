"""Probes turned into genes, mouse genes, and GEO's two channels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omitype import InputError, read
from omitype.clinical import interpret
from omitype.core import genes
from omitype.model.matching import match_features
from omitype.settings.loading import load_settings
from omitype.workflows.study import load_study

GENE_OF = {
    "1007_s_at": "DDR1 /// MIR4640",
    "1053_at": "EGFR",
    "117_at": "EGFR",
    "121_at": "EGFR /// ERBB2",
    "1255_g_at": "",
    **{f"20000{at}_at": gene for at, gene in enumerate(["ATM", "BRCA1", "CDH1", "ESR1", "KRAS", "PTEN"])},
}
ARRAY = pd.DataFrame(
    np.random.default_rng(0).normal(8, 2, (9, 11)).round(2),
    pd.Index([f"P{n}" for n in range(9)], name="sample"),
    GENE_OF,
)
ARRAY.iloc[0, 1] = np.nan
BY_GENE = (
    ARRAY.iloc[:, 5:].rename(columns=GENE_OF).assign(DDR1=ARRAY["1007_s_at"], EGFR=ARRAY.iloc[:, 1:3].mean(axis=1))
)


def rows(form, spell=str):
    return "".join(form.format(probe, spell(gene)) + "\n" for probe, gene in GENE_OF.items())


def assignment(cell):
    return (
        " /// ".join(f"NM_1 // {gene} // a gene, long // 7p12 // 1" for gene in cell.split(" /// ") * 2 if gene)
        or "---"
    )


LAYOUTS = {
    "GPL570.txt": "#ID = Probe Set ID\n#Gene Symbol = A gene symbol\nID\tGene Title\tGene Symbol\tENTREZ_GENE_ID\n"
    + rows('{}\t2",3-cyclic\t{}\t1'),
    "saved.tsv": "ID\tGene Title\tGene Symbol\n" + rows('{}\t"a tab\tand a\nbreak"\t{}'),
    "GPL570.annot": "^Annotation\n!Annotation_platform = GPL570\n!platform_table_begin\nID\tGene title\tGene symbol\n"
    + rows("{}\tx\t{}", lambda cell: cell.replace(" ", ""))
    + "!platform_table_end\n^SAMPLE = GSM1\n1053_at\t1\t2\n",
    "GPL6244.txt": "ID\tseqname\tgene_assignment\n" + rows("{}\tchr1\t{}", assignment),
    "agilent.txt": "ID\tNAME\tGENE\tGENE_SYMBOL\tGENE_NAME\n" + rows("0\t{}\t1\t{}\tsome protein"),
    "netaffx.csv": '#%chip_type=HG\n"Probe Set ID","Title","Gene Symbol"\n' + rows('"{}","a, b","{}"'),
    "chip.bgx": "? Illumina, Inc.\n[Heading]\nDate\t1/1/2010\n[Probes]\nSpecies\tSource\tILMN_Gene\tSymbol\tProbe_Id\n"
    + rows("Homo sapiens\tRefSeq\tOLD\t{1}\t{0}")
    + "[Controls]\nProbe_Id\tArray_Address_Id\n",
    "pairs.csv": "My probes\n\nprobe;maps to\n" + rows("{};{}"),
    "bare.txt": rows("{}\t{}"),
    "reversed.txt": rows("{1}\t{0}"),
    "from_r.txt": '"SYMBOL"\t"GENENAME"\n' + rows('"{}"\t"{}"\t"x"'),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_probes_are_averaged_into_genes(name, write, said):
    folder = write("mrna.csv", ARRAY).parent
    cohort = read(folder, annotation=write(name, LAYOUTS[name]))
    pd.testing.assert_frame_equal(
        cohort.views["mrna"], BY_GENE.astype("float32"), check_like=True, check_index_type=False
    )
    assert "9 probes are averaged into 8 genes" in said(cohort)
    assert "2 without a gene of their own are left out ('121_at', '1255_g_at')" in said(cohort)
    assert cohort.clinical is None
    assert name in cohort.checksums


@pytest.mark.parametrize("given", [GENE_OF, pd.DataFrame({"probe": GENE_OF.keys(), "symbol": GENE_OF.values()})])
def test_in_python_under_rs_names_beside_another_omics(given, mrna, same):
    other = mrna.set_axis(ARRAY.index)
    cohort = read({"array": ARRAY.add_prefix("X"), "rna": other}, annotation=given)
    np.testing.assert_allclose(cohort.views["array"][BY_GENE.columns], BY_GENE, rtol=1e-6)
    same(cohort.views["rna"], other)


def test_the_setting_reaches_the_reader_and_an_expression_set_annotates_itself():
    path = Path(__file__).with_name("r_files") / "expression_set.rds"
    assert load_study(path, load_settings(annotation=path)).cohort.views["expression_set"].loc["P1", "BRCA1"] == 21.5


def test_transcripts_are_summed():
    counts = (ARRAY.fillna(1) * 100).round().set_axis([f"ENST{n:011}.2" for n in range(11)], axis="columns")
    view = read({"mrna": counts}, annotation={f"ENST{n:011}": ["EGFR", "KRAS"][n > 2] for n in range(11)}).views["mrna"]
    assert view["EGFR"].tolist() == counts.iloc[:, :3].sum(axis=1).tolist()


def test_cpgs_are_kept_and_match_only_themselves(write):
    sites = [f"cg{n:08}" for n in range(11)]
    manifest = "Illumina, Inc.,,\n[Heading],,\nLoci Count ,11,\n[Assay],,\nIlmnID,Name,CHR,UCSC_RefGene_Name\n"
    manifest += "".join(f"{site}_TC21,{site},1,{'EGFR;EGFR' if at else ''}\n" for at, site in enumerate(sites))
    betas = (ARRAY / 20).set_axis(sites, axis="columns")
    features = read({"methylation": betas}, annotation=write("epic.csv", manifest)).views["methylation"].columns
    assert list(features[:2]) == ["cg00000000", "cg00000001|EGFR"]
    assert genes.symbols(features).tolist() == [None, *["EGFR"] * 10]
    assert match_features(features[1:3], pd.Index(["cg00000099|EGFR", "cg00000002_TC21"])).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ID\tSymbol\nILMN_1\tEGFR\n", "lists the probes of no omics: it has 'ILMN_1' where mrna has '1007_s_at'"),
        ("ID\tGB_ACC\tSPOT\n" + rows("{}\tU1\tx"), "has no column of genes"),
        ("ID\tSymbol\n" + rows("{}\t---"), "gives no gene for any probe"),
        ("", "has no column of genes"),
    ],
)
def test_a_table_that_cannot_serve_is_refused(content, message, write):
    with pytest.raises(InputError, match=message):
        read({"mrna": ARRAY}, annotation=write("table.txt", content))


def test_mouse_genes_go_by_their_orthologs(mrna, said):
    mouse = {"Trp53": "TP53", "Car9": "CA9", "H2-K1": "HLA-A", "Ifit1": "IFIT1", "ENSMUSG00000059552|Trp53": "TP53"}
    assert genes.symbols(pd.Index([*mouse, "Gm12345", "Tp53"])).tolist() == [*mouse.values(), None, "TP53"]
    assert genes.sex_linked(pd.Index(["Xist", "Ddx3y", "Eif2s3y", "Trp53"]), False).tolist() == [1, 1, 1, 0]
    assert "human orthologs" in said(read({"mrna": mrna.rename(columns=str.capitalize)}))
    assert "human orthologs" not in said(read({"mrna": mrna}))


@pytest.mark.parametrize("in_second", [[False] * 9, [True] * 9, [False, True, True] * 3])
def test_the_specimens_channel_keeps_its_characteristics(in_second, write):
    reference = ["Stratagene RNA", "tissue: cell lines", "lot: 7", ""]
    own = [[f"biopsy {n}", "tissue: ovary", f"os days: {500 + n}", f"os event: {n % 2}"] for n in range(9)]
    lines = ["!Series_title\tTwo colours"]
    for channel in (1, 2):
        cells = [mine if second == (channel == 2) else reference for mine, second in zip(own, in_second, strict=True)]
        for field, line in zip(["source_name", *["characteristics"] * 3], zip(*cells, strict=True), strict=True):
            lines.append("\t".join([f"!Sample_{field}_ch{channel}", *(f'"{cell}"' for cell in line)]))
    lines += ["!series_matrix_table_begin", ARRAY.T.to_csv(sep="\t", index_label="ID_REF"), "!series_matrix_table_end"]
    clinical = read(write("GSE1_series_matrix.txt", "\n".join(lines))).clinical
    assert clinical.loc["P4", ["tissue", "tissue of other channel", "lot"]].tolist() == ["ovary", "cell lines", 7]
    assert interpret(clinical).endpoints[0].data["days"].tolist() == list(range(500, 509))

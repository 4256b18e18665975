"""TCGA cohorts from UCSC Xena's TCGA hub, downloaded into a folder that `read` takes as it is."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from omitype.core.errors import InputError, OmitypeError
from omitype.core.notices import Notice
from omitype.io.sources import Source
from omitype.io.transfer import transfer

HUB = "https://tcga.xenahubs.net"
COHORTS = tuple(
    "ACC BLCA BRCA CESC CHOL COAD COADREAD DLBC ESCA GBM GBMLGG HNSC KICH KIRC KIRP LAML LGG LIHC LUAD LUNG LUSC "  # noqa: SIM905
    "MESO OV PAAD PCPG PRAD READ SARC SKCM STAD TGCT THCA THYM UCEC UCS UVM".split()
)
# Xena's dataset IDs. Of several, the first that the cohort has is taken.
OMICS = {
    "mrna": ("TCGA.{0}.sampleMap/HiSeqV2",),
    "mirna": ("TCGA.{0}.sampleMap/miRNA_HiSeq_gene", "TCGA.{0}.sampleMap/miRNA_GA_gene"),
    "methylation": ("TCGA.{0}.sampleMap/HumanMethylation450",),
    "methylation27": ("TCGA.{0}.sampleMap/HumanMethylation27",),
    "cnv": ("TCGA.{0}.sampleMap/Gistic2_CopyNumber_Gistic2_all_data_by_genes",),
    "rppa": ("TCGA.{0}.sampleMap/RPPA",),
    "mutation": ("mc3_gene_level/{0}_mc3_gene_level.txt",),
}
DEFAULT_OMICS = ("mrna", "mirna", "methylation")
_CLINICAL = {"clinical": ("TCGA.{0}.sampleMap/{0}_clinicalMatrix",), "survival": ("survival/{0}_survival.txt",)}


def download(cohort: str, folder: Path, omics: Sequence[str] = DEFAULT_OMICS, hub: str = HUB) -> list[Notice]:
    """Download one cohort's omics, clinical and survival tables into `folder`, and say what was done.

    Files arrive in the hidden folder `.xena` and move up only when all are whole. A second call fetches only
    what is missing, from the byte at which it stopped. No local data is sent.
    """
    cohort = cohort.upper().removeprefix("TCGA-")
    if cohort not in COHORTS:
        raise InputError(f"'{cohort}' is not a TCGA cohort. Choose from {', '.join(COHORTS)}.")
    if unknown := [name for name in omics if name not in OMICS]:
        raise InputError(f"--omics: '{unknown[0]}' is not offered. Choose from {', '.join(OMICS)}.")
    if not hub.startswith(("https://", "http://")):
        raise InputError(f"--hub: '{hub}' is not a web address. It starts with https://.")
    datasets = {name: OMICS[name] for name in omics} | _CLINICAL
    notices, staging = [], folder / ".xena"
    try:
        _claim(folder, staging, cohort)
        for name, choices in datasets.items():
            if held := _table(folder, name) or _table(staging, name):
                notices.append(Notice(f"{held.name} is already here."))
                continue
            # The hub gzips its large files and serves the small ones plain.
            urls = [f"{hub.rstrip('/')}/download/{one.format(cohort)}{end}" for one in choices for end in (".gz", "")]
            url = next((url for url in urls if _fetch(url, staging, name)), None)
            notices.append(
                Notice(f"{name}: {url}") if url else Notice(f"The hub has no {name} for {cohort}.", "caution")
            )
        if not any(_table(folder, name) or _table(staging, name) for name in omics):
            raise InputError(
                f"{hub} has none of {', '.join(omics)} for {cohort}, or refuses them. Check --omics and --hub."
            )
        for name in datasets:
            if table := _table(staging, name):
                table.replace(folder / table.name)
    except OSError as error:
        raise OmitypeError(f"{folder} cannot be written: {error.strerror or error}. Choose another folder.") from error
    return notices


def _claim(folder: Path, staging: Path, cohort: str) -> None:
    """Make sure that the folder holds nothing but this cohort's download."""
    marker = staging / "cohort"
    if marker.exists():
        if (earlier := marker.read_text(encoding="utf-8")) != cohort:
            raise InputError(f"{folder} holds a download of {earlier}. Choose another folder for {cohort}.")
        return
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} holds other files, which would be read as omics. Choose a new or empty folder.")
    staging.mkdir(parents=True, exist_ok=True)
    marker.write_text(cohort, encoding="utf-8")


def _table(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / f"{name}.tsv.gz", folder / f"{name}.tsv") if path.exists()), None)


def _fetch(url: str, staging: Path, name: str) -> bool:
    """Bring one file whole into `staging`. False if the hub has no such file."""
    part = staging / f"{name}.part"
    if not transfer(url, part):
        return False
    _require_table(url, part)
    part.replace(staging / (f"{name}.tsv.gz" if url.endswith(".gz") else f"{name}.tsv"))
    return True


def _require_table(url: str, part: Path) -> None:
    """Read the file to its end, which checks gzip's own checksum, and discard it if it is no table."""
    try:
        with closing(Source(part, url, "").blocks()) as blocks:
            first = next(blocks, b"")
            if b"\t" not in first.partition(b"\n")[0]:
                raise InputError(f"{url} is not a table. A proxy or a login page may be in the way.")
            for _ in blocks:
                pass
    except InputError:
        part.unlink()
        raise

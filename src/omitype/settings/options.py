"""The one declaration of each option.

`Settings`, the command line, the config file, the keywords of the Python functions and the tables in
docs/reference/ (by scripts/write_option_tables.py) all follow from it. `--help` reads this module, so it imports
no numerical library.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from omitype.methods.registry import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from omitype.preprocess import Kind, Missing

# An option's type says how it is parsed: a config file's paths are relative to it, and a plural is repeatable.
File = str | Path | None
Files = str | Path | Sequence[str | Path]
Names = str | Sequence[str]
NumberOrAuto = int | Literal["auto"] | None
Lists = Mapping[str, str | Path | Sequence[str]]
FileOrNames = str | Path | Sequence[str] | None
Palette = str | Sequence[Any] | Mapping[str, Any]
Side = Literal["rows", "columns"]
Orientation = Side | dict[str, Side] | None


@dataclass(frozen=True, eq=False)
class Option:
    """What there is to know of an option besides its name and type.

    Attributes
    ----------
    text
        Its meaning, for `--help` and the manual.
    metavar
        What stands for its value in `--help`. A switch has "", and None leaves it to `--set` and the config file.
    unset
        What a default of None or nothing means.
    flags
        Its spellings on the command line, if not its name with hyphens.
    more
        Markdown that only the manual adds.
    choices
        Names that only `--help` lists.
    limits
        Bounds on a number, as pydantic's `Field` names them.
    """

    text: str
    metavar: str | None = None
    default: Any = None
    unset: str = "none"
    flags: tuple[str, ...] = ()
    more: str = ""
    choices: Collection[str] = ()
    limits: Mapping[str, Any] = field(default_factory=dict)

    def spellings(self, name: str) -> tuple[str, ...]:
        return self.flags or ("--" + name.replace("_", "-"),)


class OmicsOptions(TypedDict, total=False):
    """Changes to the `ViewOptions` of one omics, which has the defaults."""

    kind: Annotated[
        "Kind | None", Option("The values are counts, logged, continuous, beta, binary or calls.", unset="recognised")
    ]
    normalise_depth: Annotated[bool | None, Option("Correct counts and logged counts for sequencing depth.")]
    drop_sex_linked: Annotated[bool | None, Option("Drop recognisable sex-chromosome markers.")]
    max_missing: Annotated[
        float | None,
        Option(
            "Drop features that are missing in more than this share of patients. 1 also keeps those off a panel.",
            limits={"ge": 0, "le": 1},
        ),
    ]
    max_features: Annotated[
        int | None, Option("Keep this many of the most variable features; 0 keeps all.", limits={"ge": 0})
    ]
    clip: Annotated[
        float | None,
        Option("Limit values to this many standard deviations; 0 leaves the tails alone.", limits={"ge": 0}),
    ]
    weight: Annotated[float | None, Option("The omics' total variance where omics are joined.", limits={"gt": 0})]


class Reading(TypedDict, total=False):
    clinical: Annotated[File, Option("The clinical table.", "FILE", unset="the one among the inputs")]
    orientation: Annotated[
        Orientation,
        Option(
            "Where the patients are: rows or columns, or OMICS=rows for one omics.",
            "WHERE",
            unset="recognised",
            more='In a file, that is `{mrna = "rows"}`.',
        ),
    ]
    sample_map: Annotated[File, Option("A table that gives the patient for each sample ID.", "FILE")]
    annotation: Annotated[
        Files,
        Option(
            "A table that gives each probe's gene, such as a GEO platform or an Illumina manifest.",
            "FILE",
            (),
            more="See [Probes and genes](inputs.md#probes-and-genes).",
        ),
    ]
    headerless: Annotated[bool, Option("The matrices have no IDs: match patients by position.", "", False)]


class Choosing(TypedDict, total=False):
    where: Annotated[
        Names,
        Option(
            "Keep the patients who meet a condition, such as `stage=III,IV` or `'age>65'`.",
            "CONDITION",
            (),
            more="Outcomes are refused. See [Choosing data](../choosing-data.md).",
        ),
    ]
    use: Annotated[Names, Option("Keep only these omics.", "OMICS,...", (), unset="all")]
    features: Annotated[
        Lists,
        Option(
            "Cluster an omics on the features that a file lists, one on each line.",
            "OMICS=FILE",
            {},
            more='In a file, that is `{mrna = "genes.txt"}` or `{mrna = ["ESR1", "ERBB2"]}`.',
        ),
    ]


class OneMethod(TypedDict, total=False):
    method: Annotated[
        str, Option("The method.", "NAME", DEFAULT_METHOD, choices=METHODS, more="`omitype run --help` lists them.")
    ]


class Fitting(TypedDict, total=False):
    k: Annotated[NumberOrAuto, Option("The number of subtypes.", "N|auto", unset="auto", flags=("-k", "--k"))]
    preset: Annotated[
        Literal["fast", "paper"],
        Option("For the networks and defusion: fast, or paper, the published model and schedule.", "NAME", "fast"),
    ]
    parameters: Annotated[
        dict[str, Any],
        Option(
            "Arguments of the method's estimator.",
            default={},
            more="See its page. For `compare`, one table per method: `[parameters.snf]`.",
        ),
    ]


class Correcting(TypedDict, total=False):
    missing: Annotated[
        "Missing",
        Option(
            "Missing values: mask, mean, median, mode, zero, knn or complete.",
            "HOW",
            "mask",
            more='`"mask"` imputes scattered values and leaves a missing omics missing. `"complete"` keeps only '
            "patients with every omics.",
        ),
    ]
    covariates: Annotated[
        Names,
        Option(
            "A clinical column to regress out, such as batch.",
            "COLUMN",
            (),
            flags=("--covariate",),
            more="Outcomes and `truth` are refused.",
        ),
    ]


class Preprocessing(TypedDict, total=False):
    omics: Annotated[
        Mapping[str, OmicsOptions],
        Option("Preprocessing by omics.", default={}, more="See [below](#preprocessing-of-one-omics)."),
    ]


class Signature(TypedDict, total=False):
    signature: Annotated[bool, Option("Also find about 50 features that classify patients without omitype.", "", False)]
    signature_omics: Annotated[
        str | None, Option("Find that signature in this omics.", "NAME", unset="chosen", more="It implies `signature`.")
    ]


class ClinicalColumns(TypedDict, total=False):
    truth: Annotated[str | None, Option("Known subtypes to compare with. Never used in fitting.", "COLUMN")]
    time: Annotated[
        str | None,
        Option(
            "Survival time: `COLUMN[,COLUMN][-START][:UNIT]`, or none.",
            "COLUMN",
            unset="recognised",
            more="See [the clinical table](clinical.md).",
        ),
    ]
    event: Annotated[
        str | None,
        Option("Survival event: `COLUMN[=VALUE,...][:blank=censored|event|unknown]`.", "COLUMN", unset="recognised"),
    ]
    time_limit: Annotated[float | None, Option("Censor all follow-up at this many years.", "YEARS", limits={"gt": 0})]


class SurvivalModels(TypedDict, total=False):
    adjust: Annotated[
        Names,
        Option(
            "The clinical columns that Cox models are adjusted for, or none.",
            "COLUMN,...",
            (),
            unset="age, stage and grade",
            more="See [Statistics](../statistics.md#survival).",
        ),
    ]
    reference: Annotated[
        str | None, Option("The subtype that the others' survival is compared with.", "NAME", unset="the largest")
    ]
    treatment: Annotated[
        str | None,
        Option("Test whether this treatment's effect differs by subtype: `COLUMN[=TREATED,...]`.", "COLUMN"),
    ]


class Colouring(TypedDict, total=False):
    palette: Annotated[
        Palette,
        Option(
            "The subtypes' colours: a colormap such as `Set2`, `teal,orange,1b9e77`, or `S1=teal`.",
            "COLOURS",
            (),
            unset="colour-blind safe",
            more="In a file or in Python, also a list, or a table by subtype.",
        ),
    ]


class Sharing(TypedDict, total=False):
    study: Annotated[
        str | None, Option("The study's name, for the top of the page.", "NAME", unset="that of the input's folder")
    ]
    anonymous: Annotated[
        bool,
        Option(
            "Write report.html with no patient IDs or patient-level rows. The other files keep them.",
            "",
            False,
            more="See [Sending the page](../report.md#sending-the-page).",
        ),
    ]


class Reporting(TypedDict, total=False):
    genes: Annotated[
        FileOrNames,
        Option(
            "Your genes, one on each line, to show in every omics.", "FILE", more="In a file or in Python, also a list."
        ),
    ]
    gene_sets: Annotated[Files, Option("A GMT file of gene sets to test beside the bundled ones.", "FILE", ())]
    territory: Annotated[
        float | None,
        Option("The megabases sequenced, which gives mutations per megabase.", "MB", limits={"gt": 0}),
    ]
    templates: Annotated[
        File,
        Option(
            "Markers or centroids of known subtypes, to call each patient by.",
            "FILE",
            more="See [What is already known](../biology/known-subtypes.md#your-own-templates).",
        ),
    ]
    drug_screen: Annotated[
        File,
        Option(
            "Cell lines' expression and drug responses, as GDSC or PRISM give them.",
            "FOLDER",
            more="See [Drug response](../biology/drugs.md).",
        ),
    ]
    umap: Annotated[bool, Option("Add a UMAP of the patients (needs the `umap` extra).", "", False)]


class Cluster(TypedDict, total=False):
    scheduler: Annotated[
        str | None,
        Option(
            "Resample on this Dask cluster (needs the `cluster` extra).",
            "ADDRESS",
            more="See [Clusters and GPUs](../clusters-and-gpus.md).",
        ),
    ]


class Running(TypedDict, total=False):
    """Every command takes these, so that a script can pass them to all."""

    seed: Annotated[int, Option("The seed of all random choices.", "N", 0, limits={"ge": 0, "lt": 2**31})]
    jobs: Annotated[int | None, Option("Cores to use, which changes no result.", "N", unset="all", limits={"ge": 1})]
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option("Where networks are trained, if any: auto, cpu or cuda.", "NAME", "auto")
    ]


class Configured(Running, total=False):
    """`config` is no setting itself, but a source of them."""

    config: Annotated[File, Option("Settings in a TOML file. Those that you give beside it win.", "FILE")]


# The headings of `--help` and of the manual.
SECTIONS: dict[str, tuple[type, ...]] = {
    "Reading": (Reading,),
    "Choosing": (Choosing,),
    "Fitting": (OneMethod, Fitting, Correcting, Preprocessing, Signature),
    "Clinical": (ClinicalColumns, SurvivalModels),
    "Report": (Reporting, Colouring, Sharing),
    "Running": (Configured, Cluster),
}


# What each command takes.
class CohortOptions(Reading, Choosing, ClinicalColumns, Configured): ...


class PredictOptions(CohortOptions, SurvivalModels, Colouring, Sharing): ...


class ReportOptions(PredictOptions, Preprocessing, Reporting): ...


class CheckOptions(CohortOptions, OneMethod, Fitting, Correcting, Preprocessing): ...


class CompareOptions(CohortOptions, Fitting, Correcting, Preprocessing, Sharing, Cluster): ...


class FitOptions(CheckOptions, Signature, Cluster): ...


class RunOptions(FitOptions, SurvivalModels, Colouring, Sharing, Reporting): ...


class ReviseOptions(PredictOptions, Signature, Reporting, Cluster): ...


class TrainOptions(ReportOptions, Correcting, Signature): ...


def declared(*groups: type) -> dict[str, tuple[Any, Option]]:
    """The type and the `Option` of each name in these groups."""
    return {
        name: (hint.__origin__, hint.__metadata__[0])
        for group in groups
        for name, hint in group.__annotations__.items()
    }


OPTIONS = declared(*(group for groups in SECTIONS.values() for group in groups))

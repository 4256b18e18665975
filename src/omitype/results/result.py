"""What a command found: in memory, saved to a folder, and opened again."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from omitype.core.errors import InputError
from omitype.core.formulas import unquote_formula, unquote_formulas, write_tsv
from omitype.core.parallel import workers
from omitype.core.progress import show_progress
from omitype.results.output import ADDED_REPORT, SUMMARY, Destination, read_summary
from omitype.results.output.record import own_files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from omitype.model import Model

_REPORT_KINDS: dict[str, Literal["subtypes", "comparison", "validation"]] = {
    "run": "subtypes",
    "demo": "subtypes",
    "report": "subtypes",
    "compare": "comparison",
    "predict": "validation",
}
_EMBEDDING = "representation"

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Subtypes, the evidence for them, and what they mean.

    Attributes
    ----------
    summary
        The contents of summary.json.
    tables
        Tidy tables by the names in docs/reference/tables.md.
    subtypes
        Indexed by `sample`: `subtype`, and from a fit also `confidence`, `p_S1`, `p_S2`, ... and `omics`.
    model
        The classifier for new patients, if this is the result of a fit.
    embedding
        Patients x dimensions: the representation that was clustered.
    inputs
        The files and folders that were read. Saving never replaces them.
    """

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    subtypes: pd.DataFrame = field(default_factory=pd.DataFrame)
    model: "Model | None" = None
    embedding: pd.DataFrame | None = None
    inputs: Sequence[str | Path] = ()

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        from omitype.figures import available

        return available(self._report_tables())

    def figure(self, name: str) -> "Figure":
        """Draw one of the report's figures. It shows itself in a notebook, and has `savefig`."""
        from omitype.figures import draw

        return draw(name, self._report_tables())

    def save(self, folder: str | Path | Destination, overwrite: bool = False) -> "Result":
        """Write the same files as the command of the same name, whole or not at all.

        Returns
        -------
        Result
            This result, with any parts of the report that could not be made added to `summary["failed"]`.

        Raises
        ------
        OmitypeError
            If the folder cannot be written, or holds a result and `overwrite` is false.
        """
        command = self.summary["command"]
        destination = (
            folder if isinstance(folder, Destination) else Destination(folder, command, overwrite, self.inputs)
        )
        texts = _text_columns(self._report_tables() | self._evidence())
        summary: dict[str, Any] = self.summary | {"text_columns": texts, "all_text_quoted": True}
        with destination.staged(summary) as stage:
            if command != "report" and len(self.subtypes):
                write_tsv(stage / "subtypes.tsv", self.subtypes.reset_index(), "%.6g")
            if self.model is not None:
                self.model.save(stage / "model")
                for name in self.tables.keys() & {"signature", "signature_agreement"}:
                    write_tsv(stage / f"{name}.tsv", self.tables[name])
                (stage / "evidence").mkdir()
                for name, table in self._evidence().items():
                    write_tsv(stage / "evidence" / f"{name}.tsv", table)
            if command in _REPORT_KINDS and (failures := self._write_report(stage)):
                summary["failed"] = summary["failed"] | {"report": " ".join(failures)}
                logger.warning("The report in %s is incomplete.", destination.folder)
        if isinstance(folder, Destination) and self._trained_with_checkpoint():
            with suppress(OSError):
                destination.checkpoint.unlink()
        return replace(self, summary=summary)

    @classmethod
    def load(cls, folder: str | Path) -> "Result":
        """Open a saved result again. A fit comes with the report that was added to it."""
        folder = Path(folder).expanduser()
        summary = read_summary(folder / SUMMARY)
        if summary is None or "text_columns" not in summary:
            raise InputError(f"{folder} holds no result of omitype: it has no {SUMMARY} that describes one.")
        added = read_summary(folder / ADDED_REPORT) or {}
        try:
            tables = _read_tables(folder, added) if added.get("describes_fit") else {}
            tables |= _read_tables(folder, summary)
        except (OSError, ValueError) as error:
            raise InputError(f"The result in {folder} is damaged ({error}). Run it again.") from error
        subtypes, embedding = (tables.pop(name, None) for name in ("subtypes", _EMBEDDING))
        model = None
        if any(name.startswith("model/") for name in own_files(folder, summary)):
            from omitype.model import load

            model = load(folder / "model")
        return cls(
            {key: value for key, value in summary.items() if key not in ("files", "format_version")},
            tables,
            pd.DataFrame() if subtypes is None else subtypes.set_index("sample"),
            model,
            None if embedding is None else embedding.set_index("sample").rename(columns=int).astype("float32"),
        )

    def __repr__(self) -> str:
        facts = ("command", "method", "k", "n_samples", "subtypes_supported", "survival_p")
        return f"Result({', '.join(f'{name}={self.summary.get(name)!r}' for name in facts)})"

    def _trained_with_checkpoint(self) -> bool:
        """Any other command leaves the folder's checkpoint to the interrupted fit that it belongs to."""
        is_paper_fit = self.model is not None and (self.summary.get("parameters") or {}).get("preset") == "paper"
        return is_paper_fit and "checkpoint" not in self.summary["settings"]["parameters"]

    def _report_tables(self) -> dict[str, pd.DataFrame]:
        return ({"subtypes": self.subtypes.reset_index()} if len(self.subtypes) else {}) | self.tables

    def _evidence(self) -> dict[str, pd.DataFrame]:
        """What a later report needs from the fit and cannot compute from the labels."""
        tables = {name: self.tables[name] for name in self.summary.get("fit", {}).get("tables", ())}
        if self.embedding is not None:
            numbered = self.embedding.set_axis([str(axis) for axis in range(self.embedding.shape[1])], axis="columns")
            tables[_EMBEDDING] = numbered.rename_axis("sample").reset_index()
        return tables

    def _write_report(self, stage: Path) -> list[str]:
        """Whatever goes wrong here, short of a disk that cannot be written, must not cost the user the fit."""
        try:
            from omitype.report import write_report

            with show_progress(), workers(self.summary["settings"]["jobs"]):
                return write_report(stage, self._report_tables(), self.summary, _REPORT_KINDS[self.summary["command"]])
        except OSError:
            raise
        except Exception as error:
            logger.debug("The report failed", exc_info=True)
            for part in ("tables", "figures"):
                shutil.rmtree(stage / part, ignore_errors=True)
            return [f"The report could not be written: {error!r}"]


def _text_columns(tables: Mapping[str, pd.DataFrame]) -> dict[str, list[int]]:
    """The positions of the columns that must come back as text, lest the sample 007 become a 7."""
    texts = ("string", "categorical", "mixed", "mixed-integer")
    return {
        name: [place for place, (_, column) in enumerate(table.items()) if pd.api.types.infer_dtype(column) in texts]
        for name, table in tables.items()
    }


def _read_tables(folder: Path, summary: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    # evidence/ has every digit, so it replaces the same table in tables/.
    files = [Path(name) for name in own_files(folder, summary) if name.endswith(".tsv")]
    files.sort(key=lambda file: file.parts[0] == "evidence")
    tables = {}
    for name, file in {file.stem: file for file in files}.items():
        texts = dict.fromkeys(summary["text_columns"].get(name, ()), str)
        table = pd.read_csv(folder / file, sep="\t", dtype=texts, keep_default_na=False, na_values=[""])
        tables[name] = unquote_formulas(table) if summary.get("all_text_quoted") else _as_first_written(table, file)
    return tables


def _as_first_written(table: pd.DataFrame, file: Path) -> pd.DataFrame:
    """Results without `all_text_quoted` have apostrophes only in tables/, and never before a sample's ID."""
    if file.parts[0] != "tables":
        return table
    if "sample" not in table:
        return unquote_formulas(table)
    samples = set(table["sample"])
    headers = [name if name in samples else unquote_formula(name) for name in table]
    return unquote_formulas(table).set_axis(headers, axis="columns").assign(sample=table["sample"])

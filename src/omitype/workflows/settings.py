"""Every choice that a user can make, with the same names in Python, in a TOML file and on the command line."""

import json
import reprlib
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_serializer, field_validator

from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.methods.registry import DEFAULT_METHOD, entry
from omitype.preprocess.options import Kind, Missing
from omitype.results.output.record import plain

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Orientation = Literal["rows", "columns"]
# What every method is given from the settings, by the names that users may try.
_SETTING_FOR = {"n_clusters": "k", "random_state": "seed", "seed": "seed", "preset": "preset", "device": "device"}
_one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str | Path) else value)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class OmicsSettings(_Strict):
    """Changes to the `ViewOptions` of one omics. None leaves the choice to the method."""

    kind: Kind | None = None
    normalise_depth: bool | None = None
    drop_sex_linked: bool | None = None
    max_missing: float | None = Field(None, ge=0, le=1)
    max_features: int | None = Field(None, ge=0)
    clip: float | None = Field(None, ge=0)
    weight: float | None = Field(None, gt=0)


class Settings(_Strict):
    """What docs/reference/settings.md describes. Build it with `load_settings`."""

    clinical: Path | None = None
    orientation: Orientation | dict[str, Orientation] | None = None
    sample_map: Path | None = None
    headerless: bool = False

    method: str = DEFAULT_METHOD
    k: int | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    preset: Literal["fast", "paper"] = "fast"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    parameters: dict[str, Any] = {}
    omics: dict[str, OmicsSettings] = {}
    missing: Missing = "mask"
    covariates: Annotated[tuple[str, ...], _one_or_many] = ()
    signature: bool = False
    signature_omics: str | None = None

    truth: str | None = None
    time: str | None = None
    event: str | None = None
    gene_sets: Annotated[tuple[Path, ...], _one_or_many] = ()
    umap: bool = False

    jobs: int | None = Field(None, ge=1)
    scheduler: str | None = None

    @field_validator("k", mode="before")
    @classmethod
    def _number_or_auto(cls, value: Any) -> int | None:
        if value is None or value == "auto":
            return None
        if not str(value).isdecimal() or int(value) < 2:
            raise ValueError("should be 'auto' or a whole number from 2")
        return int(value)

    @field_validator("method", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_serializer("parameters", when_used="json")
    def _as_json(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return plain(parameters)

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments of `omitype.read`."""
        return self.model_dump(include={"clinical", "orientation", "sample_map", "headerless"}, exclude_defaults=True)

    @property
    def files(self) -> list[Path]:
        """The files that these settings name."""
        return [file for file in (self.clinical, self.sample_map, *self.gene_sets) if file]

    def only(self, *names: str) -> "Settings":
        """These settings, with all but the named ones back at their defaults."""
        return Settings(**{name: getattr(self, name) for name in self.model_fields_set.intersection(names)})

    def view_options(self, cohort: Cohort) -> dict[str, dict[str, Any]]:
        """By omics, the fields of `ViewOptions` that the user changed."""
        if unknown := [name for name in (*self.omics, self.signature_omics) if name and name not in cohort.views]:
            raise InputError(
                f"The settings name an omics '{unknown[0]}', but there is only: {', '.join(cohort.views)}."
            )
        return {name: changes.model_dump(exclude_none=True) for name, changes in self.omics.items()}

    def as_options(self) -> list[str]:
        """Command-line words that give these settings, with no need of the file that they came from."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        words = []
        for name, value in changed.items():
            flag = {"k": "-k", "covariates": "--covariate"}.get(name, "--" + name.replace("_", "-"))
            if name == "orientation" and isinstance(value, dict):
                value = [f"{omics}={side}" for omics, side in value.items()]
            if isinstance(value, dict):
                words += [word for line in _toml_lines(name, value) for word in ("--set", line)]
            elif value is True:
                words.append(flag)
            else:
                words += [
                    word for item in (value if isinstance(value, list) else [value]) for word in (flag, str(item))
                ]
        return words


def load_settings(config: str | Path | None = None, assignments: Iterable[str] = (), **given: Any) -> Settings:
    """Join a TOML file, then assignments such as "omics.mrna.kind=counts", then keywords; the later wins.

    Raises
    ------
    InputError
        For a setting that does not exist, or a value that it cannot take.
    """
    values = {} if config is None else _read_config(Path(config).expanduser())
    for layer in (*map(_read_assignment, assignments), given):
        values = _merged(values, layer)
    settings = _validated(values)
    if "method" in values:
        entry(settings.method)
    for table in (settings.parameters, *(own for own in settings.parameters.values() if isinstance(own, Mapping))):
        if name := next(filter(_SETTING_FOR.__contains__, table), None):
            raise InputError(f"'{name}' cannot be among the parameters. Use the setting '{_SETTING_FOR[name]}'.")
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check --config.") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from error
    settings = _validated(values, f"{path}: ")
    # The file means the same from wherever it is used.
    beside = {
        name: path.parent / Path(values[name]).expanduser() for name in ("clinical", "sample_map") if name in values
    }
    return values | beside | {"gene_sets": [path.parent / file.expanduser() for file in settings.gene_sets]}


def _read_assignment(assignment: str) -> dict[str, Any]:
    key, equals, value = assignment.partition("=")
    for line in (assignment, f"{key}={json.dumps(value, ensure_ascii=False)}") if equals else ():
        try:
            return tomllib.loads(line)
        except tomllib.TOMLDecodeError:
            continue  # The shell has eaten the quotes around a word.
    raise InputError(f"--set {assignment}: expected KEY=VALUE, such as omics.mrna.kind=counts.")


def _toml_lines(key: str, value: Any) -> list[str]:
    if not isinstance(value, dict):
        return [] if value is None else [f"{key}={json.dumps(value, ensure_ascii=False)}"]
    quoted = {name: name if name.isascii() and name.isidentifier() else json.dumps(name) for name in value}
    return [line for name, inner in value.items() for line in _toml_lines(f"{key}.{quoted[name]}", inner)]


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _validated(values: Mapping[str, Any], place: str = "") -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError(place + _explained(max(error.errors(), key=lambda problem: len(problem["loc"])))) from None


def _explained(problem: "ErrorDetails") -> str:
    path = [str(part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        known = list((OmicsSettings if len(path) > 1 else Settings).model_fields)
        near = get_close_matches(_SETTING_FOR.get(path[-1], path[-1]), known, n=1)
        advice = f"Did you mean '{near[0]}'?" if near else f"There are: {', '.join(known)}."
        return f"There is no setting '{'.'.join(path)}'. {advice}"
    name = ".".join(path) if path[0] == "omics" else path[0]
    demand = problem["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return f"The setting '{name}' {demand}, not {reprlib.repr(problem['input'])}."

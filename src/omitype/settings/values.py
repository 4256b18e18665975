"""The user's choices, checked and in their settled types."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ForwardRef, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, create_model, field_validator

from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.core.palettes import palette_entries
from omitype.core.plain import plain
from omitype.preprocess import Kind, Missing
from omitype.settings import options
from omitype.settings.options import OPTIONS, File, Files, OmicsOptions, Reading, declared


def _number_or_auto(value: Any) -> int | None:
    if value is None or value == "auto":
        return None
    if not str(value).isdecimal() or int(value) < 2:
        raise ValueError("should be 'auto' or a whole number from 2")
    return int(value)


def _file_or_names(value: Any) -> Any:
    return [str(name) for name in value] if isinstance(value, Iterable) and not isinstance(value, str) else value


_one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str | Path) else value)
# How a setting is held, where that is not the type in which it is given.
_HELD_AS: dict[Any, Any] = {
    File: Path | None,
    Files: Annotated[tuple[Path, ...], _one_or_many],
    options.Names: Annotated[tuple[str, ...], _one_or_many],
    options.Lists: dict[str, Annotated[Path | tuple[str, ...], BeforeValidator(_file_or_names)]],
    options.FileOrNames: Annotated[Path | tuple[str, ...] | None, BeforeValidator(_file_or_names)],
    options.Palette: Annotated[tuple[str, ...], BeforeValidator(palette_entries)],
    options.NumberOrAuto: Annotated[int | None, BeforeValidator(_number_or_auto)],
    dict[str, Any]: Annotated[dict[str, Any], PlainSerializer(plain, when_used="json")],
    ForwardRef("Kind | None"): Kind | None,
    ForwardRef("Missing"): Missing,
}


def _model(name: str, declarations: Mapping[str, tuple[Any, options.Option]]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (_HELD_AS.get(kind, kind), Field(option.default, **option.limits))
        for name, (kind, option) in declarations.items()
        if name != "config"
    }
    return create_model(name, __config__=ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False), **fields)


if TYPE_CHECKING:

    class _Declared(BaseModel):
        def __getattr__(self, name: str) -> Any: ...

    OmicsSettings = _Declared
else:
    OmicsSettings = _model("OmicsSettings", declared(OmicsOptions))
    OmicsSettings.__module__ = __name__  # So that it can be pickled.
    _HELD_AS[Mapping[str, OmicsOptions]] = dict[str, OmicsSettings]
    _Declared = _model("Declared", OPTIONS)


class Settings(_Declared):
    """An attribute for each option of `omitype.settings.options`. Build it with `load_settings`."""

    @field_validator("method", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments of `omitype.read`."""
        return self.model_dump(include=set(declared(Reading)), exclude_defaults=True)

    @property
    def paths(self) -> dict[str, Path | tuple[Path, ...]]:
        """Those of the settings that name files."""
        return {name: value for name, value in self if isinstance(value, Path) or (value and OPTIONS[name][0] == Files)}

    @property
    def files(self) -> list[Path]:
        """The files that these settings name."""
        named = [file for value in self.paths.values() for file in (value if isinstance(value, tuple) else [value])]
        return named + [file for file in self.features.values() if isinstance(file, Path)]

    def only(self, names: Iterable[str]) -> Self:
        """These settings, with all but the named ones back at their defaults."""
        return self.model_validate({name: getattr(self, name) for name in self.model_fields_set.intersection(names)})

    def view_options(self, cohort: Cohort) -> dict[str, dict[str, Any]]:
        """By omics, the fields of `ViewOptions` that the user changed."""
        if unknown := [name for name in (*self.omics, self.signature_omics) if name and name not in cohort.views]:
            raise InputError(
                f"The settings name an omics '{unknown[0]}', but there is only: {', '.join(cohort.views)}."
            )
        return {name: changes.model_dump(exclude_none=True) for name, changes in self.omics.items()}

    def as_options(self) -> list[str]:
        """Command-line words that give these settings, with no need of the file that they came from."""
        words = []
        for name, value in self.model_dump(mode="json", exclude_defaults=True).items():
            option = OPTIONS[name][1]
            flag = option.spellings(name)[0]
            has_lists = name == "features" and list in map(type, value.values())
            if option.metavar is None or has_lists or (name == "genes" and isinstance(value, list)):
                words += [word for line in _toml_lines(name, value) for word in ("--set", line)]
            elif value is True:
                words.append(flag)
            else:
                items = [f"{key}={inner}" for key, inner in value.items()] if isinstance(value, dict) else value
                for item in items if isinstance(items, list) else [items]:
                    words += [flag, str(item)]
        return words


def _toml_lines(key: str, value: Any) -> list[str]:
    if not isinstance(value, dict):
        return [] if value is None else [f"{key}={json.dumps(value, ensure_ascii=False)}"]
    quoted = {name: name if name.isascii() and name.isidentifier() else json.dumps(name) for name in value}
    return [line for name, inner in value.items() for line in _toml_lines(f"{key}.{quoted[name]}", inner)]

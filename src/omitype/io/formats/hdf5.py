"""AnnData's .h5ad and MuData's .h5mu."""

from omitype.core.errors import InputError, import_extra
from omitype.io.containers import read_container, without_advice
from omitype.io.open_file import OpenFile
from omitype.io.tables import Found


def recognise(file: OpenFile) -> bool:
    return file.source.suffix in (".h5ad", ".h5mu")


def read(file: OpenFile, found: Found) -> None:
    source = file.source
    is_mudata = source.suffix == ".h5mu"
    with without_advice():
        library = import_extra("mudata" if is_mudata else "anndata", "anndata", f"Reading {source.suffix} files")
        try:
            container = library.read_h5mu(source.path) if is_mudata else library.read_h5ad(source.path)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{source.origin} is not a whole {source.suffix} file ({error}). Save it again."
            ) from error
    read_container(container, source.name, source.origin, found)

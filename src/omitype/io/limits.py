"""The largest input that is read. Each limit sits above the largest real studies."""

from omitype.core.errors import InputError

MAX_PATIENTS = 50_000
MAX_FEATURES = 2_000_000
MAX_VALUES = 2_000_000_000
MAX_TEXT_CELLS = 20_000_000
MAX_LINE_LENGTH = 64_000_000
MAX_UNPACKED_BYTES = 32_000_000_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_ARCHIVE_FILES = 200_000
# Deflate cannot pass 1,032 to 1, and comes near that only for one byte repeated.
MAX_EXPANSION = 900
_EXPANSION_GRACE_BYTES = 8_000_000


def require_within(origin: str, count: int, limit: int, what: str) -> None:
    """Refuse `origin` if it has more of something than the limit."""
    if count > limit:
        raise InputError(
            f"{origin} has more than {limit:,} {what}, which is omitype's limit. "
            "Check that it is the right file, or keep only the part that you need."
        )


def require_shape(origin: str, n_rows: int, n_columns: int) -> None:
    """Refuse a table of numbers that is too large whichever way round it is."""
    require_within(origin, max(n_rows, n_columns), MAX_FEATURES, "rows or columns")
    require_within(origin, n_rows * n_columns, MAX_VALUES, "values")


def require_unpackable(origin: str, unpacked: int, packed: int) -> None:
    """Refuse compressed data that is too large, or that swells as no real table does."""
    require_within(origin, unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
    if unpacked > max(_EXPANSION_GRACE_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{origin} unpacks to over {MAX_EXPANSION} times its size, which is omitype's limit. "
            "If it is a real table, unpack it first."
        )

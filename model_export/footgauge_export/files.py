"""Writing a file whole or not at all."""

import os
from pathlib import Path

from footgauge.errors import ModelError

StrPath = os.PathLike[str] | str


def write_whole(path: StrPath, data: bytes) -> None:
    """An interrupted or failed write leaves whatever was at `path` before."""
    partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
    try:
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot write {path}: {error.strerror}.") from error

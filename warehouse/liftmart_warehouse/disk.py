"""Putting files in place so that a crash or a power cut leaves the old one or the new one."""

import os
from pathlib import Path


def flush(path: Path) -> None:
    """A file's bytes, or a folder's entries."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def put_in_place(draft: Path, path: Path, mode: int = 0o600) -> None:
    draft.chmod(mode)
    flush(draft)
    draft.replace(path)
    flush(path.parent)

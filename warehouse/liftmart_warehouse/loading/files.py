"""A source's files as they lie on disk: finding them, and telling cheaply whether they changed."""

import glob
import hashlib
import os
from fnmatch import fnmatchcase
from pathlib import Path

from liftmart_warehouse.config import Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.databases import expand_url, sqlite_file
from liftmart_warehouse.reading.options import ReadOptions

_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".crc", "~")


def list_files(project: Project, source: Source) -> dict[str, Path]:
    """By name: relative to the project where a file lies inside it, and otherwise as configured."""
    root = project.layout.root
    found: dict[str, Path] = {}
    for pattern in map(os.path.expanduser, source.path):
        if (root / pattern).is_file():
            matches = [pattern]
        else:
            pattern = f"{glob.escape(pattern)}/**" if (root / pattern).is_dir() else pattern
            matches = list(filter(_is_data, glob.glob(pattern, root_dir=root, recursive=True)))  # noqa: PTH207
        for match in matches:
            path = Path(os.path.normpath(root / match))
            if path.is_file():
                name = path.relative_to(root) if path.is_relative_to(root) else Path(match)
                found[name.as_posix()] = path
    return dict(sorted(found.items()))


def _is_data(match: str) -> bool:
    """Not a spreadsheet's lock file, Spark's marker, or a download in progress."""
    name = Path(match).name
    return not name.startswith(("~$", "_SUCCESS")) and not name.endswith(_UNFINISHED)


def is_configured(project: Project, source: Source, name: str) -> bool:
    """Whether the source's settings would still take in a file of this name."""
    if source.url:
        return name == source.table
    root = project.layout.root
    path = os.path.normpath(root / name)
    patterns = [os.path.normpath(root / Path(pattern).expanduser()) for pattern in source.path]
    return any(
        path == pattern or fnmatchcase(path, pattern.replace("**/", "*")) or path.startswith(pattern + os.sep)
        for pattern in patterns
    )


def file_stamp(path: Path) -> str:
    """The change time is included because a copy may keep both the size and the modification time."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_stamp(project: Project, source: Source) -> str | None:
    """Changes whenever the source may have. None for a server, where only reading can tell."""
    if any("://" in pattern for pattern in source.path):
        return None
    if source.url:
        try:
            file = sqlite_file(expand_url(source.url, ReadOptions()), project.layout.root)
        except ProjectError:
            return None
        if file is None:
            return None
        # A reader leaves an empty log behind, which holds no change.
        log = file_stamp(Path(f"{file}-wal"))
        stamps = [file_stamp(file), "" if log.startswith("0:") else log.rpartition(":")[0]]
    else:
        stamps = [f"{name}={file_stamp(path)}" for name, path in list_files(project, source).items()]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:32]

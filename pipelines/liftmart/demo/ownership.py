"""Telling the demo's own files from the user's, so that only the demo's are ever replaced."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout

DATA = "raw"
MARKER = ".liftmart-demo.json"
"""Holds the recipe and, once they are whole, the files that it gave."""


def holds(layout: Layout, recipe: dict[str, int]) -> bool:
    """Whether this demo is already there, whatever has been edited or added since."""
    record = _record(layout)
    return (
        record.get("recipe") == recipe
        and record.get("version") == version("liftmart")
        and "files" in record
        and all((layout.root / name).exists() for name in record["files"])
    )


@contextmanager
def replacing(layout: Layout, recipe: dict[str, int]) -> Iterator[None]:
    """Clear an earlier demo with all that runs made of it, and record what is written in its place."""
    if foreign := next(_foreign(layout), None):
        raise ProjectError(
            f"{layout.root} holds {foreign}, which is not as the demo wrote it. Nothing was changed. "
            "Name a new or empty folder."
        )
    record: dict[str, Any] = {"recipe": recipe, "version": version("liftmart")}
    try:
        layout.root.mkdir(parents=True, exist_ok=True)
        (layout.root / MARKER).write_text(json.dumps(record))
    except OSError as error:
        raise ProjectError(f"Cannot write to {layout.root}: {error.strerror}. Name another folder.") from None
    for path in (*_outputs(layout), *_inputs(layout)):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    yield
    record["files"] = dict(_fingerprints(layout))
    (layout.root / MARKER).write_text(json.dumps(record))


def _foreign(layout: Layout) -> Iterator[str]:
    """The names of whatever a new demo must not destroy or be mixed with."""
    record = _record(layout)
    ours = {layout.root / MARKER, *_inputs(layout), *_outputs(layout)} if record else set()
    for path in sorted(layout.root.glob("*")):
        if path.is_symlink() or (path not in ours and path.name != ".DS_Store"):
            yield path.name
    if "files" in record:
        yield from (name for name, mark in _fingerprints(layout) if record["files"].get(name) != mark)
    yield from (f"reports/{path.name}" for path in layout.report.parent.glob("*") if path != layout.report)


def _fingerprints(layout: Layout) -> Iterator[tuple[str, int | str]]:
    """Sizes stand for the data, which may run to gigabytes."""
    if layout.config.exists():
        yield layout.config.name, hashlib.sha256(layout.config.read_bytes()).hexdigest()
    for path in sorted((layout.root / DATA).rglob("*")):
        if path.is_file():
            yield path.relative_to(layout.root).as_posix(), path.stat().st_size


def _inputs(layout: Layout) -> tuple[Path, ...]:
    return layout.config, layout.root / DATA


def _outputs(layout: Layout) -> tuple[Path, ...]:
    return layout.private, layout.warehouse, layout.report.parent


def _record(layout: Layout) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads((layout.root / MARKER).read_text())
    except (OSError, ValueError):
        return {}
    return record

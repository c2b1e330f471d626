"""The script that draws the charts. It takes seconds to bundle, so a project keeps it."""

import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path

from liftmart_warehouse.layout import Layout

_BUNDLE = "import vl_convert; print(vl_convert.javascript_bundle('window.vegaEmbed = vegaEmbed;'))"


def start_bundling(layout: Layout) -> None:
    """In the background, while a first run builds its tables."""
    if not _kept(layout).exists():
        _bundling()


def vega_script(layout: Layout | None) -> str:
    if layout is None:
        return _bundling().result()
    path = _kept(layout)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(_bundling().result(), encoding="utf-8")
        draft.replace(path)
    return path.read_text(encoding="utf-8")


def _kept(layout: Layout) -> Path:
    return layout.private / "cache" / f"vega-{version('vl-convert-python')}.js"


@cache
def _bundling() -> Future[str]:
    """In a process of its own, as the bundler holds the interpreter's lock throughout."""
    command = [sys.executable, "-P", "-X", "utf8", "-c", _BUNDLE]
    return ThreadPoolExecutor(1).submit(lambda: subprocess.check_output(command, encoding="utf-8"))

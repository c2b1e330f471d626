"""One self-contained HTML file from a template: styles, scripts and data inside, and no way out to a network."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import jinja2

from liftmart_marts.report import figures
from liftmart_marts.report.theme import THEME

_HOME = files("liftmart_marts.report")
_SCRIPTS = ("charts.js", "depth.js", "explorer.js", "page.js")
_EXPORTS = "window.vegaEmbed = vegaEmbed;"
_FILTERS: tuple[Callable[..., object], ...] = (
    figures.counted,
    figures.datum,
    figures.day,
    figures.extent,
    figures.file_name,
    figures.fixed,
    figures.number,
    figures.p_value,
    figures.percent,
    figures.place,
    figures.points,
    figures.shortened,
    figures.tally,
    figures.whole,
    figures.words,
)


def render_page(template: str, *, cache_folder: Path | None = None, **content: object) -> str:
    """Vega takes seconds to bundle, so a project keeps it in `cache_folder`."""
    main = _environment().get_template(template).render(content)
    scripts = ["\n".join(map(_static, _SCRIPTS))]
    if 'class="plot"' in main:
        scripts.insert(0, _kept_vega(cache_folder) if cache_folder else _vega())
    digests = [b64encode(sha256(script.encode()).digest()).decode() for script in scripts]
    return (
        _environment()
        .get_template("page.html")
        .render(
            content, main=main, style=_static("report.css"), scripts=scripts, digests=digests, theme=THEME
        )
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(_HOME / "templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {function.__name__: function for function in _FILTERS}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _static(name: str) -> str:
    return (_HOME / "static" / name).read_text(encoding="utf-8")


@cache
def _vega() -> str:
    import vl_convert

    return vl_convert.javascript_bundle(_EXPORTS)


def _kept_vega(folder: Path) -> str:
    path = folder / f"vega-{version('vl-convert-python')}.js"
    if not path.exists():
        folder.mkdir(exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(_vega(), encoding="utf-8")
        draft.replace(path)
    return path.read_text(encoding="utf-8")

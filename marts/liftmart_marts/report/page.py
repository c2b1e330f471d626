"""One self-contained HTML file from a template: styles, scripts and data inside, and no way out to a network."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.resources import files

import jinja2

from liftmart_marts.report import figures
from liftmart_marts.report.theme import THEME
from liftmart_marts.report.vega import vega_script
from liftmart_warehouse.layout import Layout

_HOME = files("liftmart_marts.report")
_SCRIPTS = ("charts.js", "depth.js", "explorer.js", "page.js")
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


def render_page(template: str, *, layout: Layout | None = None, **content: object) -> str:
    main = _environment().get_template(template).render(content)
    scripts = ["\n".join(map(_static, _SCRIPTS))]
    if 'class="plot"' in main:
        scripts.insert(0, vega_script(layout))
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

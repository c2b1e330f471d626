"""Reading a report, with and without a browser."""

import html
import json
import re

HOSTILE = [
    "</script><img src=x onerror=\"document.title='run'\">",
    "__proto__",
    "constructor",
    "a.b[0] \\ 'datum.x' {{ 7 * 7 }}",
]


def report_of(folder):
    return folder / "reports" / "index.html"


def source_of(folder):
    return report_of(folder).read_text(encoding="utf-8")


def visit(tab, path, *, is_drawn=True):
    tab.page.goto(path.as_uri())
    if is_drawn:
        tab.page.wait_for_selector("body.ready")
    return tab.page


def text_of(markup):
    shown = re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(shown).split())


def answer_for(folder, target):
    return text_of(
        re.search(rf'<article[^>]+data-target="{target}".*?</article>', source_of(folder), re.DOTALL)[0]
    )


def sections_of(folder):
    return re.findall(r'<section id="(\w+)"', source_of(folder))


def charts_of(markup):
    found = re.findall(
        r'class="plot"[^>]+aria-label="([^"]*)".*?application/json">(.*?)</script>', markup, re.DOTALL
    )
    return {html.unescape(title): json.loads(spec) for title, spec in found}


def figure(text):
    return None if text == "–" else float(text.replace(",", "").replace("−", "-").removesuffix("%"))

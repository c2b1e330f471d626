"""A proposal as liftmart.toml, and as sentences for the terminal."""

from collections.abc import Iterator, Mapping

import tomlkit

from liftmart.guessing.files import path_setting
from liftmart.guessing.proposal import Proposal, Section
from liftmart.printing import printable
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout

_ROLES = {
    "customers": "one row per customer",
    "lookup": "describes the rows of another source",
    "events": "things that customers did, each with a time",
    "subscriptions": "periods of service",
    "contacts": "past campaigns",
}
_MEANINGS = {
    "personal": "never published, modelled, reported or logged",
    "arrived": "when each row became known",
    "end": "the first day without service; blank while it runs",
    "amount": "what it brings in each month",
    "control": "the arm that was not contacted",
    "positive": "the value to predict; a blank is scored, but never learned from",
    "exclude": "never used as features",
    "horizon": "how far ahead to predict",
    "active_within": "only customers with an event this recent are at risk",
}
_EXAMPLE_TARGET = """\
# Nothing looks like an outcome. To predict a column, fill this in and remove the # signs.
# [targets.churn]
# kind = "column"
# column = "..."
# positive = "..."
"""
_COMMENT_COLUMN = 36


def check_is_new(layout: Layout) -> None:
    if layout.root.is_file():
        raise ProjectError(
            f"{layout.root} is a file. Name the project's folder first: liftmart init DIR FILE..."
        )
    if layout.config.exists() or layout.config.is_symlink():
        raise ProjectError(f"{layout.config} already exists. Edit it, remove it, or name another folder.")


def write_config(proposal: Proposal, layout: Layout) -> None:
    try:
        layout.root.mkdir(parents=True, exist_ok=True)
        content = "\n".join(_lines(proposal, layout)).encode()
        with layout.config.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise ProjectError(f"Cannot write {layout.config}: {error.strerror}. Name another folder.") from None
    except UnicodeEncodeError:
        raise ProjectError("A file's path is not valid Unicode, so TOML cannot hold it. Rename it.") from None


def _lines(proposal: Proposal, layout: Layout) -> Iterator[str]:
    yield "# Guessed by `liftmart init`. Check it, above all the personal columns.\n"
    for table, source in proposal.sources.items():
        first = {"role": source.settings["role"], "path": path_setting(table.paths, layout.root)}
        yield from _section("sources", source, first | source.settings)
    for table, reason in proposal.left_out.items():
        yield printable(f"# Left out {table.label}: {reason}.") + "\n"
    if proposal.target:
        yield from _section("targets", proposal.target, proposal.target.settings)
    else:
        yield _EXAMPLE_TARGET


def _section(group: str, section: Section, settings: Mapping[str, object]) -> Iterator[str]:
    yield from (f"# {printable(remark)}" for remark in section.remarks)
    yield f"[{group}.{section.name}]"
    for key, value in settings.items():
        line = f"{key} = {_toml(value)}"
        meaning = _ROLES[str(value)] if key == "role" else _MEANINGS.get(key)
        if key == "time" and settings["role"] == "customers":
            meaning = "the extract's date, which turns the extracts into a history"
        if key == "role" and value == "customers" and "time" in settings:
            meaning = "one row per customer and extract"
        yield f"{line:{_COMMENT_COLUMN - 2}}  # {meaning}" if meaning else line
    yield ""


def _toml(value: object) -> str:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return str(tomlkit.item(value).as_string())


def summary(proposal: Proposal) -> Iterator[str]:
    """What was guessed. It names columns, and no value but the target's classes."""
    for table, source in proposal.sources.items():
        unread = f", {table.rejected_count:,} unreadable" if table.rejected_count else ""
        yield f"Source {source.name}: {table.label} ({table.row_count:,} rows{unread})"
        yield from _details(
            source, source.settings | {"personal": source.settings.get("personal", "none found")}
        )
    for table, reason in proposal.left_out.items():
        yield f"Left out {table.label}: {reason}."
    if proposal.target:
        yield f"Target {proposal.target.name}"
        yield from _details(proposal.target, proposal.target.settings)
    else:
        yield "No target: nothing looks like an outcome, so a run builds the warehouse and no model."
        yield "  To add one, fill in the example at the end of liftmart.toml. Or give init --target COL."


def _details(section: Section, settings: Mapping[str, object]) -> Iterator[str]:
    for key, value in settings.items():
        parts = [f"{k} = {v}" for k, v in value.items()] if isinstance(value, dict) else value
        yield f"  {key:<13} {', '.join(parts) if isinstance(parts, list) else parts}"
    yield from (f"  {remark}" for remark in section.remarks)

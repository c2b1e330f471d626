"""Putting the guesses together."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from liftmart.guessing import roles, targets
from liftmart.guessing.files import find_files, read_tables
from liftmart.guessing.ids import ABOUT_CUSTOMERS, customer_ids
from liftmart.guessing.personal import personal_columns
from liftmart.guessing.proposal import Hints, Proposal, Section
from liftmart.guessing.tables import Column, Table
from liftmart_warehouse.database import in_memory
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.reading import ReadOptions

Label = tuple[Table, Column]


def propose(arguments: Sequence[str], hints: Hints, reading: Mapping[str, Any]) -> Proposal:
    """`reading` holds the reader's settings that the user gave, which every source keeps."""
    paths = find_files(arguments)
    with (
        tempfile.TemporaryDirectory(prefix="liftmart-") as scratch,
        in_memory(memory_limit="4GB", temp_directory=Path(scratch)) as db,
    ):
        tables = read_tables(db, paths, ReadOptions(customer=hints.id, **reading))
        if hints.id:
            _named(tables, hints.id, "--id")
        for typed in reading.get("types", ()):
            _named(tables, typed, "--type")
        excluded = [column for typed in hints.exclude for _, column in _named(tables, typed, "--exclude")]
        if hints.target:
            label: Label | None = _named(tables, hints.target, "--target")[0]
        else:
            # A flag on rows that happen to customers, such as a cancelled order, is not their outcome.
            label = targets.guess_label(
                [table for table in tables if _could_hold_label(table, hints)], excluded
            )
        proposal = _place(tables, label, hints)
        proposal.target = _target(proposal, label, hints, excluded)
        _add_reading(proposal, reading)
        return proposal


def _named(tables: Sequence[Table], typed: str, option: str) -> list[Label]:
    if found := [(table, column) for table in tables if (column := table.find(typed))]:
        return found
    headers = [column.header for table in tables for column in table.columns]
    where = f"{tables[0].label} has no column" if len(tables) == 1 else "no file has a column"
    raise ProjectError(f'{option}: {where} "{typed}". {closest(typed, headers)}')


def _could_hold_label(table: Table, hints: Hints) -> bool:
    customer = customer_ids([table], table, hints.id if hints.id and table.find(hints.id) else None).get(
        table
    )
    if customer is None or customer.uniqueness == 1:
        return True
    section = roles.describe(table, customer, has_label=False)
    return not section or section.settings["role"] not in ("events", "contacts")


def _place(tables: Sequence[Table], label: Label | None, hints: Hints) -> Proposal:
    main = label[0] if label else max(tables, key=lambda t: (t.is_called(ABOUT_CUSTOMERS), t.row_count))
    ids = customer_ids(tables, main, hints.id)
    for table in tables:
        table.personal = personal_columns(table, ids.get(table))
    described = {
        table: roles.describe(table, ids[table], label is not None and table is main) for table in ids
    }
    sources = {table: section for table, section in described.items() if section}
    left_out = {table: "it lists customers many times, with no date" for table in ids if table not in sources}
    if main not in sources and (label or not sources):
        left_out |= dict.fromkeys(sources, f"{main.label} has no id of one row per customer to join it on")
        left_out.pop(main, None)
        sources = {main: _rows_as_customers(main, ids.get(main))}
    if len(tables) == 1 and sources[main].settings["role"] == "customers":
        sources[main].name = "customers"
    _leave_out_strangers(sources, left_out, ids, main)
    _add_lookups(sources, [table for table in tables if table not in ids and table not in sources])
    for table in tables:
        if table not in sources:
            left_out.setdefault(table, "it has no customer id, and no key that another file holds")
        elif table.personal:
            sources[table].settings["personal"] = [column.header for column in table.personal]
    return Proposal({table: sources[table] for table in tables if table in sources}, None, left_out)


def _rows_as_customers(table: Table, repeated: Column | None) -> Section:
    if repeated is None:
        remark = "No id column was found, so each row gets a stable id. --id names one."
        return Section(table.name, {"role": "customers"}, [remark])
    if len(table.paths) > 1 and repeated.uniqueness < 0.7 and not any(c.is_time for c in table.public):
        raise ProjectError(
            f"{table.label} list the same customers again and again, with no date. Give the latest file "
            "alone, or add a column with each extract's date."
        )
    remark = f'"{repeated.header}" repeats, so each row is a case of its own and gets a stable id.'
    section = Section(table.name, {"role": "customers"}, [remark])
    section.repeated = repeated if repeated not in table.personal else None
    return section


def _leave_out_strangers(
    sources: dict[Table, Section], left_out: dict[Table, str], ids: dict[Table, Column], main: Table
) -> None:
    """A file of other people, such as a test set, must not be joined to this one column by column."""
    if main not in sources or main not in ids:
        return
    for table in [table for table in sources if table is not main]:
        if ids[table].overlap(ids[main]) == 0:
            del sources[table]
            left_out[table] = f'none of its "{ids[table].header}" values is in {main.label}'


def _add_lookups(sources: dict[Table, Section], waiting: list[Table]) -> None:
    """Round after round, as one lookup may hold the key of another."""
    while found := {table: section for table in waiting if (section := roles.as_lookup(table, sources))}:
        sources |= found
        waiting = [table for table in waiting if table not in found]


def _target(
    proposal: Proposal, label: Label | None, hints: Hints, excluded: Sequence[Column]
) -> Section | None:
    if label:
        table, column = label
        source, target = proposal.sources[table], targets.column_target(table, column, hints)
        if column.header == source.settings.get("customer"):
            raise ProjectError(f'--target: "{column.header}" is the customer id. Name the outcome instead.')
        if sum(bool(other.find(column.header)) for other in proposal.sources) > 1:
            target.settings["source"] = source.name
        if source.repeated:
            target.settings["validation"] = {"scheme": "grouped", "group": source.repeated.header}
    elif hints.positive is not None:
        raise ProjectError("--positive: no column looks like the target. Name it with --target.")
    elif dated := targets.dated_target(proposal.sources):
        target = dated
        for source in proposal.sources.values():
            if source.settings["role"] in ("customers", "lookup") and "time" not in source.settings:
                source.remarks.append("Undated, so only columns that you list in stable become features.")
    else:
        return None
    used = [column for table in proposal.sources for column in table.columns]
    if headers := list(dict.fromkeys(column.header for column in excluded if column in used)):
        target.settings["exclude"] = headers
    return target


def _add_reading(proposal: Proposal, reading: Mapping[str, Any]) -> None:
    for table, source in proposal.sources.items():
        source.settings |= {key: value for key, value in reading.items() if key != "types"}
        stated = reading.get("types", {}).items()
        if types := {column.header: kind for typed, kind in stated if (column := table.find(typed))}:
            source.settings["types"] = types

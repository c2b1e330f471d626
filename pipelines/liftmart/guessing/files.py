"""From the paths on a command line to named tables, and from a table back to its `path` setting."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from liftmart.guessing.ids import NAMED, best_id, id_rank
from liftmart.guessing.tables import Column, Table, plain
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import free_name, match_key
from liftmart_warehouse.reading import Reading, ReadOptions, read_series
from liftmart_warehouse.templates import render

_SUFFIX = re.compile(r"(\.(csv|tsv|txt|xls[xmb]?|ods|parquet|jsonl?|ndjson|geojson))(\.gz)?$", re.IGNORECASE)
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
_PERIOD = re.compile(rf"(?<![a-z])(q(?=\d)|{_MONTH})(?![a-z])|\d+")
_TOKEN = re.compile(r"(?is)[a-z]+|\d+(?:[-_ .]\d+)*|.")
"""A word or a whole date, neither of which a pattern should cut in two."""
_TELLING_WIDTH = 5
"""Files with fewer columns, such as `id` and `name`, share them by chance."""
_RESERVED = ("customer", "date")
"""A lookup of either name would clash with a built-in dimension."""


def find_files(arguments: Iterable[str]) -> list[Path]:
    """Each argument is a file, a folder of data files, or a pattern that the shell did not expand."""
    found: dict[Path, Path] = {}
    for argument in arguments:
        path = Path(argument).expanduser()
        if path.is_dir():
            paths = [file for file in path.rglob("[!.~]*") if _is_data(file, path)]
        else:
            paths = [path] if path.exists() else [Path(name) for name in glob.glob(str(path))]  # noqa: PTH207
        if not paths:
            what = "holds no data file" if path.is_dir() else "does not exist"
            raise ProjectError(f"{argument} {what}. Check the path.")
        for file in sorted(paths):
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_data(file: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.is_file() and bool(_SUFFIX.search(file.name)) and not is_hidden


def read_tables(db: Database, paths: Sequence[Path], options: ReadOptions) -> list[Table]:
    families: dict[str, list[Path]] = {}
    for path in paths:
        families.setdefault(_family(path), []).append(path)
    tables: list[Table] = []
    for number, family in enumerate(families.values()):
        for name, reading in read_series(db, family, f"files_{number}", options).items():
            table = _table(db, name, reading)
            if kin := next((known for known in tables if _are_one_source(known, table)), None):
                _absorb(db, kin, table)
            else:
                tables.append(table)
    for table in tables:
        if table.parts[1:]:
            _stack(db, table)
    _name(tables)
    return tables


def _table(db: Database, name: str, reading: Reading) -> Table:
    columns = [Column(db, name, c.name, c.header or c.name, c.type) for c in reading.columns]
    return Table(list(reading.paths), [name], columns, reading.rows_loaded, reading.rows_rejected)


def _family(path: Path) -> str:
    """The same for paths that differ only in their numbers and months."""
    return re.sub(r"#[#_ -]*", "#", _PERIOD.sub("#", str(path.absolute()).lower()))


def _are_one_source(first: Table, second: Table) -> bool:
    ours, theirs = ({match_key(column.header) for column in table.columns} for table in (first, second))
    if ours != theirs:
        return False
    # Different customers in one shape are parts of one file. Calls and visits in one shape are not.
    known, new = best_id(first), best_id(second)
    if known and new and id_rank(second, new) >= NAMED:
        return new.uniqueness == 1 and known.overlap(new) == 0
    return len(ours) >= _TELLING_WIDTH


def _absorb(db: Database, table: Table, other: Table) -> None:
    table.paths += other.paths
    table.parts += other.parts
    table.row_count += other.row_count
    table.rejected_count += other.rejected_count
    by_key = {match_key(column.header): column for column in table.columns}
    for column in other.columns:
        known = by_key[match_key(column.header)]
        if known.name != column.name and all(known.name != c.name for c in other.columns):
            db.execute(render("guessing/rename.sql", table=other.parts[0], old=column.name, new=known.name))
        if known.type != column.type and not known.values.filled:
            table.columns[table.columns.index(known)] = replace(column, name=known.name, header=known.header)


def _stack(db: Database, table: Table) -> None:
    """Make the columns speak for every file, and not just the first."""
    view = f"{table.parts[0]}_and_others"
    db.execute(render("guessing/stacked.sql", name=view, tables=table.parts))
    table.columns = [replace(column, relation=view) for column in table.columns]


def _name(tables: Sequence[Table]) -> None:
    """After what sets each file's name apart from the others', or else after its folder."""
    stems = [_stem(table) for table in tables]
    shared = _common_length(stems) if len(stems) > 1 else 0
    taken: list[str] = list(_RESERVED)
    for table, stem in zip(tables, stems, strict=True):
        name = "_".join(stem[shared:] or stem) or "data"
        table.name = free_name("customers" if name == "customer" else name, taken)
        taken.append(table.name)


def _stem(table: Table) -> list[str]:
    def stem_of(name: str) -> list[str]:
        text = plain(_SUFFIX.sub("", name))
        found = re.findall("[a-z][a-z0-9]*", _PERIOD.sub("_", text) if table.paths[1:] else text)
        return [] if found == ["column"] else found

    stems = [stem_of(path.name) for path in table.paths]
    common = [word for word in stems[0] if all(word in stem for stem in stems)]
    return common or next(filter(None, (stem_of(p.name) for p in table.paths[0].absolute().parents)), [])


def path_setting(paths: Sequence[Path], root: Path) -> str | list[str]:
    """A pattern, so that next month's file is found too, if it matches no file but these."""
    written = sorted(_written(path, root) for path in paths)
    if len(written) == 1:
        return glob.escape(written[0])
    tokens = [_TOKEN.findall(text) for text in written]
    start = tokens[0][: _common_length(tokens)]
    backwards = [each[len(start) :][::-1] for each in tokens]
    end = backwards[0][: _common_length(backwards)][::-1]
    pattern = "*".join(glob.escape("".join(part)) for part in (start, end))
    matched = sorted(glob.glob(pattern, root_dir=root))  # noqa: PTH207
    is_series = len(set(map(_family, paths))) == 1
    return pattern if is_series and matched == written else [glob.escape(text) for text in written]


def _common_length(sequences: Sequence[Sequence[str]]) -> int:
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def _written(path: Path, root: Path) -> str:
    """Relative for a file in or beside the project, so that the two can be moved together."""
    whole = path.parent.resolve() / path.name
    return (Path(os.path.relpath(whole, root)) if whole.is_relative_to(root.parent) else whole).as_posix()

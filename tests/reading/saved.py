"""Saving a small file and reading it back."""

from liftmart_warehouse.database import in_memory
from liftmart_warehouse.reading import ReadOptions, read_table

_db = in_memory()


class Result:
    def __init__(self, reading, rows):
        self.reading, self.notes, self.rejects = reading, reading.notes, reading.rejects
        self.rows = [row[:-1] for row in rows]
        self.lines = [row[-1] for row in rows]
        self.names = [column.name for column in reading.columns]
        self.types = [column.type for column in reading.columns]

    def __getitem__(self, name):
        return [row[self.names.index(name)] for row in self.rows]


def read(path, **options):
    reading = read_table(_db, path, "saved", ReadOptions(**options))
    return Result(reading, _db.execute("from saved").fetchall())


def read_saved(folder, content, name="file.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(path, **options)


def read_column(folder, values, header="value", **options):
    """One column of a semicolon-separated file, beside another that says nothing about it."""
    lines = [f"row;{header}", *(f"r{number};{value}" for number, value in enumerate(values))]
    return read_saved(folder, "\n".join(lines) + "\n", **options)

"""Files that grow by one block of customers at a time, so that memory does not grow with the company."""

import sqlite3
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter


class Files(ExitStack):
    """Each method appends a table to the file of that name, whose format it knows."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._parquet: dict[str, pyarrow.parquet.ParquetWriter] = {}
        self._sheets: dict[str, Any] = {}

    def path(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def csv(self, name: str, table: pa.Table, delimiter: str = ",") -> None:
        with self.path(name).open("ab") as file:
            if not file.tell():
                file.write(f"{delimiter.join(table.column_names)}\n".encode())
            options = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=delimiter, quoting_style="none"
            )
            pyarrow.csv.write_csv(table, file, options)

    def json_lines(self, name: str, table: pa.Table) -> None:
        frame = table.to_pandas()
        self.text(name, frame.to_json(orient="records", lines=True, date_format="iso", date_unit="s"))

    def text(self, name: str, text: str) -> None:
        with self.path(name).open("ab") as file:
            file.write(text.encode())

    def parquet(self, name: str, table: pa.Table) -> None:
        if name not in self._parquet:
            writer = pyarrow.parquet.ParquetWriter(self.path(name), table.schema)
            self._parquet[name] = self.enter_context(writer)
        self._parquet[name].write_table(table)

    def workbook(self, name: str, table: pa.Table) -> None:
        if name not in self._sheets:
            options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
            book = self.enter_context(xlsxwriter.Workbook(self.path(name), options))
            # Left alone, this is the time of writing, and no two runs give the same bytes.
            book.set_properties({"created": datetime(2026, 12, 1)})
            self._sheets[name] = book.add_worksheet()
            self._sheets[name].set_column(0, table.num_columns - 1, 22)
            self._sheets[name].write_row(0, 0, table.column_names)
        sheet = self._sheets[name]
        for number, row in enumerate(_rows(table), start=sheet.dim_rowmax + 1):
            sheet.write_row(number, 0, row)

    def contracts(self, name: str, table: pa.Table) -> None:
        as_text = pa.schema((field.name, pa.string()) for field in table.schema)
        with closing(sqlite3.connect(self.path(name))) as db, db:
            db.execute("pragma synchronous = off")
            db.execute("""
                create table if not exists contracts (
                    contract_id text, customer_id text, plan text, term text,
                    monthly_fee decimal(8, 2), start_date date, end_date date
                )
            """)
            db.executemany("insert into contracts values (?, ?, ?, ?, ?, ?, ?)", _rows(table.cast(as_text)))


def _rows(table: pa.Table) -> "zip[tuple[Any, ...]]":
    return zip(*table.to_pydict().values(), strict=True)

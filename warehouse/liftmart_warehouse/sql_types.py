"""What a DuckDB type's name says about its values."""

from functools import cache


@cache
def family_of(sql_type: str) -> str:
    """`number`, `time`, `boolean` or `text`. Lists and structures count as text."""
    if sql_type.endswith("]") or (sql_type.endswith(")") and not sql_type.startswith("DECIMAL")):
        return "text"
    if sql_type.startswith(("DECIMAL", "DOUBLE", "FLOAT")) or sql_type.endswith(("INT", "INTEGER")):
        return "number"
    if sql_type.startswith(("DATE", "TIMESTAMP")):
        return "time"
    return "boolean" if sql_type == "BOOLEAN" else "text"


class Typed:
    """The tests that every kind of column offers on its `type`."""

    type: str

    @property
    def is_number(self) -> bool:
        return family_of(self.type) == "number"

    @property
    def is_time(self) -> bool:
        return family_of(self.type) == "time"

    @property
    def is_text(self) -> bool:
        return self.type == "VARCHAR"

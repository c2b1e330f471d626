"""How to read a file, where the file itself cannot tell."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from liftmart_warehouse.errors import ProjectError


@dataclass(frozen=True)
class ReadOptions:
    """Columns are named by their headers, in any case and spacing."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    date_format: str | Mapping[str, str] | None = None
    decimal: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    timezone: str = "UTC"
    max_rejected_share: float = 0.01

    only: tuple[str, ...] = ()
    """If given, no other column is typed, so none can stop the reading or reject a row."""
    ids: tuple[str, ...] = ()
    """Always text, so that `17850`, `17850.0` and ` 17850` are one id."""
    customer: str | None = None
    """An id in which `NULL`, `NA` and the like mean nobody."""
    keys: tuple[str, ...] = ()
    """Numbers if every value is one, and otherwise ids."""
    times: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    """A row that leaves one of these blank is rejected."""
    personal: tuple[str, ...] = ()
    """No message or note quotes a value from these."""
    expected: Mapping[str, str] = field(default_factory=dict)
    """Headers that the file must have, each with the setting that names it."""

    section: str | None = None
    """Such as `sources.orders`. Without it, messages name a command's options instead of keys."""

    def setting(self, key: str, value: object) -> str:
        """A setting, as the user would write it."""
        if self.section:
            return f"{key} = {value}" if isinstance(value, int | float) else f'{key} = "{value}"'
        return f"--{key.replace('_', '-')} " + (f'"{value}"' if isinstance(value, str) else str(value))

    def type_setting(self, header: str, kind: str) -> str:
        return f'types = {{ "{header}" = "{kind}" }}' if self.section else f'--type "{header}={kind}"'

    def error(self, message: str, key: str | None = None) -> ProjectError:
        if self.section:
            return ProjectError(f"liftmart.toml, {self.section}{f'.{key}' if key else ''}: {message}")
        return ProjectError(message)

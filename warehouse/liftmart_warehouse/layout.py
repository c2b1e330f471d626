"""Where things lie in a project's folder. Light, so that read-only commands start quickly."""

from dataclasses import dataclass
from pathlib import Path

FORMAT_VERSION = 1
"""Of the private store and the published warehouse. Raising it needs a tested migration."""


@dataclass(frozen=True)
class Layout:
    root: Path

    @classmethod
    def at(cls, folder: Path | str) -> "Layout":
        return cls(Path(folder).expanduser().resolve())

    @property
    def config(self) -> Path:
        return self.root / "liftmart.toml"

    @property
    def user_sql(self) -> Path:
        return self.root / "sql"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "reports" / "index.html"

    @property
    def private(self) -> Path:
        return self.root / ".liftmart"

    @property
    def store(self) -> Path:
        """What no run can work out again: the load history, campaigns and past scores."""
        return self.private / "store.duckdb"

    @property
    def raw(self) -> Path:
        """The rows of every retained load."""
        return self.private / "raw"

    @property
    def stage(self) -> Path:
        """Private tables that a run can rebuild: `raw`, `staging`, and the record of what is up to date."""
        return self.private / "stage.duckdb"

    @property
    def work(self) -> Path:
        """The next publication. No personal value is ever written to it."""
        return self.private / "work.duckdb"

    @property
    def models(self) -> Path:
        return self.private / "models"

    @property
    def scratch(self) -> Path:
        """Emptied whenever the store is opened."""
        return self.private / "scratch"

    @property
    def up_to_date(self) -> Path:
        """Present while the publication reflects everything in the store."""
        return self.private / "up_to_date"

    @property
    def dagster(self) -> Path:
        return self.private / "dagster"

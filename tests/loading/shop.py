"""A project with one source, `orders`, whose store stays open while a test changes its files and settings."""

from contextlib import ExitStack

import tomlkit

from liftmart_warehouse.loading import load_source
from liftmart_warehouse.project import Project
from liftmart_warehouse.store import locked, open_store

EVENTS = {"role": "events", "path": "raw/*", "customer": "Customer", "time": "Day"}
HEADER = "Customer,Day,Amount"


class Shop(ExitStack):
    def __init__(self, root):
        super().__init__()
        self.root = root
        (root / "raw").mkdir(parents=True, exist_ok=True)
        self.configure()

    def __enter__(self):
        self.enter_context(locked(self.project.layout))
        self.db = self.enter_context(open_store(self.project))
        return self

    def configure(self, name="orders", **settings):
        """A setting of None is left out."""
        section = {key: value for key, value in (EVENTS | settings).items() if value is not None}
        (self.root / "liftmart.toml").write_text(tomlkit.dumps({"sources": {name: section}}))
        self.name, self.project = name, Project.load(self.root)

    def save(self, name, *rows, header=HEADER):
        (self.root / "raw" / name).write_text("\n".join([header, *rows]) + "\n")

    def delete(self, name):
        (self.root / "raw" / name).unlink()

    def load(self):
        loaded = load_source(self.db, self.project, self.project.config.sources[self.name])
        assert not self.query("from history.loads where rows_read != rows_loaded + rows_rejected")
        counted = "select sum({}) from history.loads where status = 'active' and source = '{}'"
        assert self.query(counted.format("rows_loaded", self.name)) == self.query(
            f"select count(*) from raw.{self.name}"
        )
        return loaded

    def query(self, sql):
        return self.db.execute(sql).fetchall()

    def values(self, expression="amount"):
        return [row[0] for row in self.query(f"select {expression} from raw.{self.name} order by all")]

"""A Spark source as an asset: only its totals come back."""

from dataclasses import dataclass

from liftmart_warehouse.building import Build, Note, digest
from liftmart_warehouse.building.context import now
from liftmart_warehouse.building.tables import replace_relation
from liftmart_warehouse.config import Source
from liftmart_warehouse.spark.cells import spark_session
from liftmart_warehouse.spark.summing import sum_source
from liftmart_warehouse.star.raw import RawTable
from liftmart_warehouse.templates import render


@dataclass(kw_only=True)
class SparkTable(RawTable):
    def logic(self, build: Build, recipe: str) -> str:
        return repr(self.source)

    def make(self, build: Build, recipe: str, logic: str) -> str:
        db, kept = build.db, render("spark/kept.sql")
        with spark_session(build.project, self.source) as spark:
            summed = sum_source(spark, build.project, self.source)
            db.register("batch", summed.totals.limit(0).toArrow())
            replace_relation(db, self.name, kept)
            # A month at a time, so that this process never holds them all.
            for (month,) in sorted(summed.totals.select("_load_id").distinct().collect()):
                db.register("batch", summed.totals.where(f"_load_id = {month}").toArrow())
                db.execute(f"insert into {self.name}\n{kept}")
            db.unregister("batch")
        for fault, count in summed.faults.items():
            build.notes.append(Note(f"{self.source.name}: Spark rejected {count:,} rows for {fault}."))
        db.execute(
            "insert or replace into state.spark_loads values (?, ?, ?, ?, ?)",
            [
                self.source.name,
                ", ".join(self.source.path),
                summed.rows_read,
                sum(summed.faults.values()),
                now(),
            ],
        )
        return digest(logic, db.execute(f"select sum(_line) from {self.name}").fetchall())


def spark_table(source: Source) -> SparkTable:
    return SparkTable(
        name=f"raw.{source.name}",
        description=f"The rows of {', '.join(source.path)}, added up on Spark by customer, day and category.",
        origin=source.origin,
        source=source,
    )

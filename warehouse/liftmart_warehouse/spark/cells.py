"""Opening a Spark session, and a source's files in it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from liftmart_warehouse.config import Source
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.loading.files import list_files
from liftmart_warehouse.names import match_key
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading import Column

_RAGGED = "_liftmart_ragged"


@contextmanager
def spark_session(project: Project, source: Source) -> Iterator[Any]:
    try:
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError:
        raise ProjectError(f"{source.where}.engine: install Java 17 and liftmart's spark extra.") from None
    master, builder = os.path.expandvars(source.master), SparkSession.builder
    if master.startswith("sc://"):
        builder = builder.remote(master)
    else:
        # Spark's own log would quote the rows that it fails on.
        settings: dict[str, Any] = {
            "spark.log.level": "OFF",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        builder = builder.master(master).appName("liftmart").config(map=settings)
    session = None
    try:
        session = builder.getOrCreate()
        session.conf.set("spark.sql.session.timeZone", project.config.timezone)
        yield session
    except PySparkException as error:
        cause = error.getCondition() or type(error).__name__
        raise ProjectError(
            f"{source.where}: Spark failed with {cause}. Check path and master; the cluster's log has the rest."
        ) from None
    finally:
        if session is not None:
            session.stop()


def read_cells(spark: Any, project: Project, source: Source, wanted: Sequence[Column]) -> Any:
    """The wanted columns under their warehouse names, with each row's place in its file."""
    from pyspark.sql import functions

    frame = _read_files(spark, _paths(project, source), source)
    headers = {match_key(header): header for header in frame.columns}
    if project.config.joins_of(source.name):
        # A category that the files lack may be a lookup's, and is looked for there.
        elsewhere = set(map(match_key, source.categories or ())) - headers.keys()
        wanted = [column for column in wanted if match_key(column.header) not in elsewhere]
    for column in wanted:
        if match_key(column.header) not in headers:
            raise ProjectError(
                f'{source.where}: the files have no column "{column.header}". {closest(column.header, frame.columns)}'
            )
    place = frame.metadataColumn("_metadata")
    return frame.select(
        *(frame["`" + headers[match_key(c.header)].replace("`", "``") + "`"].alias(c.name) for c in wanted),
        (frame[_RAGGED].isNotNull() if _RAGGED in frame.columns else functions.lit(False)).alias(
            "_is_ragged"
        ),
        place["file_path"].alias("_file"),
        # Together these two put a file's rows in order, as a line number would.
        place["file_block_start"].alias("_load_id"),
        functions.monotonically_increasing_id().alias("_line"),
    )


def _paths(project: Project, source: Source) -> list[str]:
    remote = [pattern for pattern in source.path if "://" in pattern]
    if paths := remote + [str(path) for path in list_files(project, source).values()]:
        return paths
    raise ProjectError(f"{source.where}.path: no file matches {', '.join(source.path)}.")


def _read_files(spark: Any, paths: list[str], source: Source) -> Any:
    if all(path.lower().endswith(".parquet") for path in paths):
        return spark.read.option("mergeSchema", True).parquet(*paths)
    if not all(path.lower().removesuffix(".gz").endswith((".csv", ".tsv")) for path in paths):
        raise ProjectError(
            f"{source.where}.path: Spark reads files that all end in .parquet, or in .csv or .tsv."
        )
    # With column pruning, a line with too many or too few fields would pass unnoticed.
    spark.conf.set("spark.sql.csv.parser.columnPruning.enabled", False)
    options = {
        "header": True,
        "sep": source.delimiter or ("\t" if ".tsv" in paths[0].lower() else ","),
        "encoding": source.encoding or "UTF-8",
        "escape": '"',
        # Fail on a file whose columns are in another order, which would otherwise be read by position.
        "enforceSchema": False,
        "columnNameOfCorruptRecord": _RAGGED,
    }
    schema = spark.read.options(**options).csv(paths[0]).schema.add(_RAGGED, "string")
    return spark.read.options(**options).schema(schema).csv(paths)

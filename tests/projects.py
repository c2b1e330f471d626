"""Small real projects for tests: write the files, run the pipeline, query the publication."""

import subprocess
import sys
import textwrap
from uuid import uuid4

from liftmart_marts.pipeline import Request, run_project
from liftmart_marts.plan import plan_project
from liftmart_warehouse.project import Project
from liftmart_warehouse.published import open_published


def write_project(folder, config, files=None):
    """`files` maps a relative path to its text, or to a DataFrame to save as CSV."""
    for name, content in {"liftmart.toml": config, **(files or {})}.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(textwrap.dedent(content).lstrip(), encoding="utf-8")
        else:
            content.to_csv(path, index=False)
    return folder


def build(folder, *select, **request):
    """Run without Dagster, and return the names of the tables that were made. Select to skip the models."""
    project = Project.load(folder)
    plan = plan_project(project)
    steps = run_project(project, plan, Request(set(select) or None, **request), uuid4().hex)
    return [step.table.name for step in steps if not step.is_skipped]


def rows(folder, sql):
    with open_published(folder) as db:
        return db.execute(sql).fetchall()


def frame(folder, sql):
    with open_published(folder) as db:
        return db.execute(sql).df()


def command(*arguments, **options):
    """The real command, in a process of its own."""
    line = [sys.executable, "-m", "liftmart", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)

"""Telling people about a run that failed, and Dagster about one that was killed."""

import html
import json
import os
import urllib.request
from http.client import HTTPException

import dagster as dg

from liftmart_warehouse.building import Build
from liftmart_warehouse.project import Project

_TIMEOUT_SECONDS = 10


def call_webhook(context: dg.AssetExecutionContext, project: Project, problem: str) -> None:
    """Post the first line of the problem. The example rows below it name customers, and stay here."""
    if not (url := project.config.schedule.webhook):
        return
    name, cause = project.config.title or project.layout.root.name, problem.partition("\n")[0]
    # Chat tools show `text`, and take what is in angle brackets as a link or a mention.
    text = html.escape(f"liftmart: a run of {name} failed. {cause}", quote=False)
    body = {"text": text, "project": name, "run_id": context.run.run_id, "error": cause}
    try:
        request = urllib.request.Request(
            os.path.expandvars(url), json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        # The address is a secret, and the error's own text may hold it.
        context.log.warning(f"liftmart.toml, schedule.webhook: the call failed ({type(error).__name__}).")


def close_killed_runs(instance: dg.DagsterInstance, build: Build) -> None:
    """A killed run cannot report its own end, and would show as running for ever."""
    query = "select run_id from history.runs where status = 'interrupted' and run_id <> ?"
    if killed := [run_id for (run_id,) in build.db.execute(query, [build.run_id]).fetchall()]:
        for run in instance.get_runs(dg.RunsFilter(run_ids=killed, statuses=[dg.DagsterRunStatus.STARTED])):
            instance.report_run_failed(
                run, "The run's process was killed. A later run has repaired its work."
            )

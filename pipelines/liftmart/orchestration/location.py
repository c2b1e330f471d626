"""The code location that `liftmart ui` serves."""

import os
from functools import partial

import dagster as dg
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from liftmart.orchestration.definitions import definitions

NAME = "liftmart"
PROJECT_VARIABLE = "LIFTMART_PROJECT"


@dg.definitions
def liftmart() -> dg.Definitions:
    return definitions(os.environ[PROJECT_VARIABLE])


def adopt_runs(instance: dg.DagsterInstance, job_name: str) -> None:
    """Record this process's runs as the location's, since the UI cannot re-execute a run that names none.

    `execute_in_process` has no argument for it.
    """
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(NAME), "__repository__")
    instance.create_run_for_job = partial(  # type: ignore[method-assign]
        instance.create_run_for_job, remote_job_origin=RemoteJobOrigin(repository, job_name)
    )

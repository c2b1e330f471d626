"""The project's own Dagster home, which commands, schedules and the UI share."""

from pathlib import Path

import dagster as dg

from liftmart.orchestration.event_log import OpenEventLog
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.store import make_private_folder

# The lock file gives one writer. A limit of one run in Dagster's queue would not, as commands bypass the
# queue, and a killed run would hold its place for ever. Capturing the process's output would take the
# terminal away from the progress line, and all that a run says is in the event log anyway.
_SETTINGS = """\
telemetry:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
nux:
  enabled: false
"""


def prepare_home(layout: Layout) -> Path:
    make_private_folder(layout)
    layout.dagster.mkdir(mode=0o700, exist_ok=True)
    settings = layout.dagster / "dagster.yaml"
    if not settings.exists() or not settings.stat().st_size:
        settings.write_text(_SETTINGS)
    return layout.dagster


def open_instance(layout: Layout) -> dg.DagsterInstance:
    home = prepare_home(layout)
    event_log = {
        "module": OpenEventLog.__module__,
        "class": OpenEventLog.__name__,
        "config": {"base_dir": str(home / "history" / "runs")},
    }
    return dg.DagsterInstance.local_temp(str(home), overrides={"event_log_storage": event_log})

"""What starts a run by itself: the clock, and a source file that has arrived."""

import json
import time
from collections.abc import Mapping

import dagster as dg

from liftmart_warehouse.building import digest
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import source_stamp
from liftmart_warehouse.project import Project
from liftmart_warehouse.up_to_date import inputs_stamp, is_up_to_date

_LOOK_EVERY_SECONDS = 15


def schedules(project: Project, job_names: Mapping[str, str | None]) -> list[dg.ScheduleDefinition]:
    """One for each job that has a cron time. They are on from the start."""
    found = []
    for job, cron in job_names.items():
        if cron is None:
            continue
        try:
            found.append(
                dg.ScheduleDefinition(
                    name=f"{job}_schedule",
                    job_name=job,
                    cron_schedule=cron,
                    execution_timezone=project.config.schedule.timezone or project.config.timezone,
                    default_status=dg.DefaultScheduleStatus.RUNNING,
                )
            )
        except dg.DagsterInvalidDefinitionError:
            raise ProjectError(
                f'liftmart.toml, schedule.{job}: "{cron}" is not a cron time. Write five fields, such as '
                '"0 6 * * *" for 06:00 each day.'
            ) from None
    return found


def file_sensor(project: Project, job: str) -> dg.SensorDefinition:
    schedule = project.config.schedule
    is_on = "schedule" in project.config.model_fields_set and schedule.watch

    @dg.sensor(
        name="new_source_files",
        job_name=job,
        description="Starts a run when a source file has arrived or changed, and has stopped growing.",
        minimum_interval_seconds=min(_LOOK_EVERY_SECONDS, schedule.settle_seconds),
        default_status=dg.DefaultSensorStatus.RUNNING if is_on else dg.DefaultSensorStatus.STOPPED,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        stamp = digest([source_stamp(project, source) for source in project.config.sources.values()])
        seen, since, is_handled = json.loads(context.cursor or "[null, 0, false]")
        if stamp != seen:
            context.update_cursor(json.dumps([stamp, time.time(), False]))
            return dg.SkipReason(
                "The source files have changed. Waiting to see that they have stopped growing."
            )
        if is_handled or time.time() - since < schedule.settle_seconds:
            return dg.SkipReason("No source file has finished arriving.")
        context.update_cursor(json.dumps([stamp, since, True]))
        if any(is_up_to_date(project, inputs_stamp(project, may_retrain=mode)) for mode in (True, False)):
            return dg.SkipReason("The warehouse already holds these files.")
        return dg.RunRequest(run_key=stamp)

    return sensor

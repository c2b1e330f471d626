-- One row per run that had something to do, up to the one that published this warehouse.
select
    run_id, -- Its id in Dagster.
    started_at, -- In UTC.
    coalesce(finished_at, if(run_id = getvariable('run_id'), (select max(built_at) from state.builds), null)) as finished_at, -- In UTC.
    if(run_id = getvariable('run_id'), 'published', status) as status, -- published, failed or interrupted.
    liftmart_version -- The release that ran.
from history.runs
order by started_at

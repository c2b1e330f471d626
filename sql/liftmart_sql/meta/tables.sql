-- One row per table, model and file that a run makes, the private ones too.
select
    planned.table_name, -- The table, with its schema.
    split_part(planned.table_name, '.', 1) as layer, -- Its schema.
    planned.kind, -- table, view or file.
    planned.is_published, -- It is in this warehouse, and not in the private store.
    planned.description, -- What a row is.
    nullif(planned.key, '') as key, -- The columns that identify a row.
    nullif(planned.origin, '') as origin, -- The classes of source that it descends from.
    if(planned.is_closing, null, builds.row_count) as row_count, -- Null for the tables that describe the warehouse.
    if(planned.is_closing, getvariable('run_started_at'), builds.built_at) as built_at, -- When its rows were last worked out, in UTC.
    if(planned.is_closing, null, builds.seconds) as build_seconds -- How long that took.
from planned
left join state.builds using (table_name)
where planned.is_closing or builds.table_name is not null
order by planned.rowid

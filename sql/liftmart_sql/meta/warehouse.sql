-- One row: what this publication is.
select
    {{ format_version }} as format_version, -- Of the warehouse's tables.
    {{ version | text }} as liftmart_version, -- The release that built it.
    getvariable('run_id') as run_id, -- The run that published it.
    (select max(built_at) from state.builds) as published_at, -- In UTC.
    {{ config.title | text }}::varchar as title, -- The project's title.
    {{ config.simulated | lower }} as is_simulated, -- The data is made up.
    {{ config.timezone | text }} as timezone -- The zone of every date and time in the facts.

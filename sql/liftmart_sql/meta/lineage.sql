-- One row per table and table that it reads.
select
    table_name, -- The table, with its schema.
    unnest(reads::varchar[]) as upstream_name -- A table that it is built from.
from planned
order by all

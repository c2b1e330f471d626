-- One row per source: what its live loads held.
select
    source,
    count(*) as load_count,
    sum(rows_read) as rows_read,
    sum(rows_loaded) as rows_loaded,
    sum(rows_rejected) as rows_rejected,
    max(loaded_at) as loaded_at
from meta.loads
where status = 'active'
group by source
order by min(load_id)

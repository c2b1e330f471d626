-- The commonest reasons for which rows were rejected, each with the first place to look.
select
    source,
    column_name,
    reason,
    count(*) as row_count,
    arg_min(file, (load_id, line)) as file,
    arg_min(line, (load_id, line)) as line
from meta.rejects
group by source, column_name, reason
order by row_count desc, source, column_name, reason
limit 12

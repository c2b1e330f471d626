{% from "macros/sources.sql" import is_latest %}
-- A subscription does not end before it starts. One that does is never counted as running.
-- severity: warn
select _file, _line, start_date, end_date
from staging.{{ source.name }}
where end_date < start_date and {{ is_latest(source) }}

{% from "macros/sources.sql" import is_known, lookup_joins, row_count %}
-- A category's commonest values in one window.
select {{ category.sql }}::varchar as value
from (
    select * from staging.{{ source.name }}
    where event_date >= {{ until | day }} - interval {{ months }} months and {{ is_known(source, until | day) }}
) as facts
{{ lookup_joins(links) }}
where {{ category.sql }} is not null
group by 1
order by {{ row_count(source) }} desc, 1
limit {{ limit }}

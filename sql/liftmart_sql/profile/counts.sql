{% from "macros/profile.sql" import finite, present %}
-- One row per column, from every row of the table: its counts and, unless it gives only those, its range and spread.
with all_rows as {{ "not" if not subject.widen }} materialized (
    select {% for column in columns %}{{ present(column, column.sql) }} as c{{ column.position }}, {% endfor %}

    from ({{ subject.select(columns) }})
)

{% for column in columns %}
{% set name = "c" ~ column.position %}
select
    {{ column.position }} as position,
    sum(n) as count,
    count(*) as distinct_count,
    coalesce(sum(n) filter (where number is not null), 0) as finite_count,
    min(number) as min,
    max(number) as max,
    any_value(centre) + fsum(n * d) / finite_count as mean,
    if(finite_count > 1, greatest(fsum(n * d * d) - fsum(n * d) ** 2 / finite_count, 0) / (finite_count - 1), null) as variance
from (
    -- Measured from the sample's mean, as a sum of raw squares would cancel to nothing.
    select n, {{ finite(column, name) }} as number, centre, number - centre as d
    from (select {{ name }}, count(*) as n from all_rows where {{ name }} is not null group by {{ name }})
    cross join (select coalesce(any_value(mean), 0) as centre from profile_moments where position = {{ column.position }})
)
{{ "union all" if not loop.last }}
{% endfor %}

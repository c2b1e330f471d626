{% from "macros/profile.sql" import finite %}
{% set shares = "[0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]::double[]" %}
-- One row per column of numbers or dates, with a list of quantiles that interpolate between neighbouring rows.
with running as (
    select
        position,
        number,
        sum(n) over (partition by position order by number rows unbounded preceding)::bigint as last_row
    from profile_values
    where isfinite(number) and position not in (-1{% for column in scattered %}, {{ column.position }}{% endfor %})
),

wanted as (
    select position, unnest({{ shares }}) as share, (finite_count - 1) * share + 1 as place
    from profile_moments
),

neighbours as (
    select
        position,
        share,
        place - floor(place) as fraction,
        min(number) as below,
        min(number) filter (where last_row >= ceil(place)) as above
    from wanted
    inner join running using (position)
    where last_row >= floor(place)
    group by position, share, place
)

select position, list(below + (above - below) * fraction order by share) as quantiles
from neighbours
group by position
-- Where most values differ, selecting among the rows is quicker than sorting the distinct values.
{% for column in scattered %}
union all
select {{ column.position }}, quantile_cont({{ finite(column, "c" ~ column.position) }}, {{ shares }}) from profile_rows
{% endfor %}

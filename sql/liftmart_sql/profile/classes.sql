{% from "macros/profile.sql" import class_of %}
-- One row per column and class of its histogram that holds a value. Each tail is one class.
select
    position,
    least(greatest({{ class_of("number") }}, first_class - 1), last_class + 1)::bigint as class,
    sum(n)::bigint as n,
{% for r in (1, 2, 3) %}
    sum(n * (abs(number - mean) <= {{ r }}.000000000001 * sd)::int)::bigint as within_{{ r }},
{% endfor %}
    sum(label_count)::bigint as label_count,
    sum(label_sum) as label_sum
from profile_values
inner join profile_scales using (position)
where isfinite(number)
group by all

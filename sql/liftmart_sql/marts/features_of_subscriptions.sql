{% from "macros/activity.sql" import if_covered, last, members %}
{% from "macros/sources.sql" import is_known, is_running, lookup_joins %}
{% set cutoff, name = parts[0], source.name %}
{% set day, words = cutoff | day, name | replace("_", " ") %}
{% macro over(months, value) %}{{ if_covered(value, cutoff, months, first_date) }}{% endmacro %}
{% macro back(months) %}{{ day }} - interval {{ months }} months{% endmacro %}
{% macro amount(on) %}coalesce(sum(facts.recurring_amount) filter (where {{ is_running(on, "facts.") }}), 0){% endmacro %}
-- One row per customer and cutoff: their {{ words }} as known just before it. An end that lay ahead is not seen.
with known as (
    select * replace (case when end_date < {{ day }} then end_date end as end_date)
    from staging.{{ name }}
    where {{ is_known(source, day) }} and (end_date is null or end_date > start_date)
)

select
    members.customer_id,
    {{ day }} as cutoff_date,
    ({{ day }} - min(facts.start_date))::integer as {{ name }}_tenure_days, -- Days since the first of their {{ words }} began
    ({{ day }} - max(facts.start_date))::integer as {{ name }}_recency_days, -- Days since the latest of their {{ words }} began
    count(facts.start_date) filter (where facts.end_date is null)::integer as {{ name }}_running_count, -- Number of running {{ words }}
{% for months in windows[1::2] %}
    {{ over(months, "count(*) filter (where facts.start_date >= " ~ back(months) ~ ")") }}::integer as {{ name }}_started_count_{{ months }}m, -- Number of {{ words }} begun in {{ last(months) }}
    {{ over(months, "count(*) filter (where facts.end_date >= " ~ back(months) ~ ")") }}::integer as {{ name }}_ended_count_{{ months }}m, -- Number of {{ words }} ended in {{ last(months) }}
    {% if source.amount %}
    {{ over(months, "round(" ~ amount(day) ~ " - " ~ amount(back(months)) ~ ", 6)") }}::double as {{ name }}_recurring_change_{{ months }}m, -- Change in the monthly price in {{ last(months) }}
    {% endif %}
{% endfor %}
{% if source.amount %}
    round({{ amount(day) }}, 6)::double as {{ name }}_recurring_amount, -- Monthly price of their {{ words }}
{% endif %}
{% for measure in shape.measures %}
    round(sum({{ measure.sql }}) filter (where facts.end_date is null), 6)::double as {{ (name ~ "_" ~ measure.name) | id }}, -- {{ measure.name | replace("_", " ") | capitalize }} of their {{ words }}
{% endfor %}
{% for category in shape.categories %}
    arg_max({{ category.sql }}::varchar, (facts.start_date, {{ category.sql }})) filter (where facts.end_date is null) as {{ (name ~ "_" ~ category.name) | id }}, -- {{ category.name | replace("_", " ") | capitalize }}
{% endfor %}
from ({{ members(cutoff) }}) as members
left join known as facts on facts.customer_id = members.customer_id
{{ lookup_joins(shape.links) }}
group by members.customer_id

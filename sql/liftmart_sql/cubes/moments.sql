{# A subscription counts on the day it starts, on the day it ends, and on each closing day of `periods` that it
   gave service on. Nothing counts from as_of on, so an end that is only planned has not happened. #}
{% macro counts_on(day) -%}
{{ day }} < {{ as_of | text }}::date and (end_date is null or end_date > start_date)
{%- if has_versions %} and _valid_from <= {{ day }} and _valid_to > {{ day }}{% endif %}
{%- endmacro %}
{% set table = ("marts.versions_" if has_versions else "core.fct_") ~ source.name %}
(
    select 'started' as _moment, start_date as _day, *
    from {{ table }}
    where {{ counts_on("start_date") }}
    union all
    select 'ended', end_date, *
    from {{ table }}
    where {{ counts_on("end_date") }}
    union all
    select 'running', periods._day, served.*
    from {{ table }} as served
    inner join periods on start_date <= periods._day and coalesce(end_date, date '9999-12-31') > periods._day
    where {{ counts_on("periods._day") }}
)

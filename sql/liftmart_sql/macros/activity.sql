{% from "macros/sources.sql" import is_known, lookup_joins, over_rows, row_count %}

{# One row per customer and month-long period. `month` is the SQL for a row's period, by its first day. #}
{% macro totals(source, shape, shares, month, condition, versions=false) %}
select
    facts.customer_id,
    facts._month as month, -- The first day of the month.
{% if versions %}
    date_trunc('month', facts._known_date)::date as known_month, -- The month in which the rows arrived.
    {{ "date_trunc('month', facts._superseded_date)" if source.key else "null" }}::date as superseded_month, -- The month in which later rows replaced them.
{% endif %}
    {{ row_count(source) }}::integer as events, -- The number of rows.
    bit_or(1::uinteger << greatest(facts.event_date - facts._month, 0)::uinteger) as day_bits, -- One bit for each active day.
{% for measure in shape.measures %}
    sum({{ measure.sql }})::double as {{ (measure.name ~ "_sum") | id }},
    {{ over_rows("count", source, measure) }}::integer as {{ (measure.name ~ "_count") | id }},
    {{ over_rows("max", source, measure) }}::double as {{ (measure.name ~ "_max") | id }},
{% endfor %}
{% for share in shares %}
    {{ row_count(source, share.category.sql ~ "::varchar = " ~ (share.value | text)) }}::integer as {{ (share.name ~ "_count") | id }},
{% endfor %}
    min(facts.event_date) as first_date, -- The first active day.
    max(facts.event_date) as last_date -- The last active day.
from (
    select *, {{ month }} as _month
    from staging.{{ source.name }}
    where {{ condition }} and customer_id <> {{ UNKNOWN }}{{ " and not is_control" if source.role == "contacts" }}
) as facts
{{ lookup_joins(shape.links) }}
group by all
{% endmacro %}

{# The same totals as they were known just before a cutoff, in periods that end at it. Where rows can arrive
   late or be replaced, a period may have several rows. #}
{% macro periods(source, shape, shares, cutoff, months) %}
{% set day = cutoff | day %}
{% if cutoff.day != 1 %}
    {% set month %}
    case
    {% for back in range(1, months + 1) %}
        when event_date >= {{ day }} - interval {{ back }} months then {{ day }} - interval {{ back }} months
    {% endfor %}
        else date_trunc('month', event_date)
    end::date
    {% endset %}
    {{ totals(source, shape, shares, month, is_known(source, day)) }}
{% elif source.can_be_revised %}
    select *
    from marts.monthly_{{ source.name }}
    where month < {{ day }} and known_month < {{ day }} and (superseded_month is null or superseded_month >= {{ day }})
{% else %}
    select * from marts.monthly_{{ source.name }} where month < {{ day }}
{% endif %}
{% endmacro %}

{# The customers that any target holds at a cutoff. #}
{% macro members(cutoff) -%}
select distinct customer_id from marts.population where cutoff_date = {{ cutoff | day }}
{%- endmacro %}

{# A window that reaches back before the data begins is null, not a smaller sum. #}
{% macro if_covered(value, cutoff, months, first_date) -%}
case when {{ cutoff | day }} - interval {{ months }} months >= {{ first_date | day }} then {{ value }} end
{%- endmacro %}

{% macro last(months) -%}
the last {{ "month" if months == 1 else months ~ " months" }}
{%- endmacro %}

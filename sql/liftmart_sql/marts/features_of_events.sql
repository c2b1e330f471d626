{% from "macros/activity.sql" import if_covered, last, members, periods %}
{% set cutoff, name = parts[0], source.name %}
{% set words = name | replace("_", " ") %}
{# With this many aggregates, `case` is a quarter faster than `filter`, and doubles, which count exactly, are
   faster than the 128-bit sums of integers. #}
{% macro since(months, value) %}case when month >= {{ cutoff | day }} - interval {{ months }} months then {{ value }}::double end{% endmacro %}
{# A day counts once, even where its rows arrived in different months. #}
{% macro active_days(months) -%}
{% if source.can_be_revised -%}
{% for back in range(1, months + 1) -%}
coalesce(bit_count(bit_or(case when month = ({{ cutoff | day }} - interval {{ back }} months)::date then day_bits end)), 0)::integer{{ " + " if not loop.last }}
{%- endfor %}
{%- else -%}
sum({{ since(months, "bit_count(day_bits)") }})
{%- endif %}
{%- endmacro %}
{# To six places. `round(x, 6)` would work out the power again for each row. #}
{% macro rounded(value) %}round({{ value }} * 1e6) / 1e6{% endmacro %}
{% macro over(months, value) %}{{ if_covered(value, cutoff, months, first_date) }}{% endmacro %}
{% macro total(column, months) %}{{ (column ~ "_" ~ months) | id }}{% endmacro %}
{# From -1 (it stopped) through 0 (steady) to 1 (it is new): the recent monthly rate against the earlier one. #}
{% macro trend(column, recent, whole) %}
{% set now = total(column, recent) ~ " / " ~ recent %}
{% set before = "(" ~ total(column, whole) ~ " - " ~ total(column, recent) ~ ") / " ~ (whole - recent) %}
{{ over(whole, rounded("(" ~ now ~ " - " ~ before ~ ") / nullif(abs(" ~ now ~ ") + abs(" ~ before ~ "), 0)")) }}
{%- endmacro %}
-- One row per customer and cutoff: their {{ words }} as known just before it.
with periods as (
    {{ periods(source, shape, shares, cutoff, windows[-1]) }}
),

sums as (
    select
        customer_id,
{% for months in windows %}
        sum({{ since(months, "events") }}) as {{ total("events", months) }},
        {{ active_days(months) }} as {{ total("days", months) }},
    {% for measure in shape.measures %}
        sum({{ since(months, (measure.name ~ "_sum") | id) }}) as {{ total(measure.name ~ "_sum", months) }},
        sum({{ since(months, (measure.name ~ "_count") | id) }}) as {{ total(measure.name ~ "_count", months) }},
        max({{ since(months, (measure.name ~ "_max") | id) }}) as {{ total(measure.name ~ "_max", months) }},
    {% endfor %}
{% endfor %}
{% for share in shares %}
        sum({{ since(share_window, (share.name ~ "_count") | id) }}) as {{ total(share.name ~ "_count", share_window) }},
{% endfor %}
{% if not source.can_be_revised %}
        sum(case when last_date >= {{ first_date | day }} then bit_count(day_bits)::double end) as all_days,
{% endif %}
        min(first_date) as first_date,
        max(last_date) as last_date
    from periods
    group by customer_id
),

totals as (
    select
        customer_id,
        coalesce(columns('^(events|days)_\d+$|^all_days$|_count_\d+$'), 0),
{% if shape.measures %}
        -- Rounding removes the last bits, which depend on the order in which threads add.
        coalesce({{ rounded("columns('_sum_[0-9]+$')") }}, 0),
        columns('_max_\d+$'),
{% endif %}
        first_date,
        last_date
    from ({{ members(cutoff) }})
    left join sums using (customer_id)
)

select
    customer_id,
    {{ cutoff | day }} as cutoff_date,
    ({{ cutoff | day }} - last_date)::integer as {{ name }}_recency_days, -- Days since the last of their {{ words }}
    ({{ cutoff | day }} - first_date)::integer as {{ name }}_tenure_days, -- Days since the first of their {{ words }}
{% if not source.can_be_revised %}
    all_days / nullif(greatest({{ cutoff | day }} - {{ first_date | day }}, 0), 0) as {{ name }}_active_day_share, -- Share of all days so far with {{ words }}
{% endif %}
{% for months in windows %}
    {{ over(months, total("events", months)) }}::integer as {{ name }}_count_{{ months }}m, -- Number of {{ words }} in {{ last(months) }}
    {{ over(months, total("days", months)) }}::integer as {{ name }}_active_days_{{ months }}m, -- Days with {{ words }} in {{ last(months) }}
    {% for measure in shape.measures %}
    {% set stem, label = name ~ "_" ~ measure.name, (measure.name | replace("_", " ")) ~ " (" ~ words ~ ") in " ~ last(months) %}
    {% set sum, count = total(measure.name ~ "_sum", months), total(measure.name ~ "_count", months) %}
    {{ over(months, sum) }} as {{ (stem ~ "_sum_" ~ months ~ "m") | id }}, -- Total {{ label }}
    {{ over(months, sum ~ " / nullif(" ~ count ~ ", 0)") }} as {{ (stem ~ "_mean_" ~ months ~ "m") | id }}, -- Average {{ label }}
    {{ over(months, total(measure.name ~ "_max", months)) }} as {{ (stem ~ "_max_" ~ months ~ "m") | id }}, -- Highest {{ label }}
    {% endfor %}
{% endfor %}
{% for recent, whole in [(1, 3), (3, 6)] %}
    {{ trend("events", recent, whole) }} as {{ name }}_count_trend_{{ recent }}m, -- Trend in the number of {{ words }} over {{ last(recent) }}
    {% for measure in shape.measures %}
    {{ trend(measure.name ~ "_sum", recent, whole) }} as {{ (name ~ "_" ~ measure.name ~ "_trend_" ~ recent ~ "m") | id }}, -- Trend in {{ measure.name | replace("_", " ") }} ({{ words }}) over {{ last(recent) }}
    {% endfor %}
{% endfor %}
{% for share in shares %}
    {% set rate = total(share.name ~ "_count", share_window) ~ " / nullif(" ~ total("events", share_window) ~ ", 0)" %}
    {{ over(share_window, rate) }} as {{ (name ~ "_" ~ share.name ~ "_share_" ~ share_window ~ "m") | id }}, -- Share of {{ words }} with {{ share.category.name | replace("_", " ") }} {{ share.value | comment }} in {{ last(share_window) }}
{% endfor %}
from totals

{# The raw rows of a source, with its derived columns. #}
{% macro with_derived(source, derived) %}
(
    select
        *{% for name, expression in derived.items() %},
        ({{ expression }}
        ) as {{ name | id }}{% endfor %}

    from raw.{{ source.name }}
)
{%- endmacro %}

{# An id that is itself personal is published as a salted hash. #}
{% macro customer_id(column, hides_ids) -%}
{% if hides_ids %}left(sha256('id' || getvariable('salt') || {{ column }}), 20){% else %}{{ column }}{% endif %}
{%- endmacro %}

{# The standard column that dates a source's rows. #}
{% macro day(source) -%}
{{ "start_date" if source.role == "subscriptions" else "event_date" }}
{%- endmacro %}

{# The first day on which a raw row had both happened and arrived. #}
{% macro known_date(source, raw) -%}
{% set happened = "cast(" ~ raw(source.time or source.start) ~ " as date)" %}
{% if source.arrived %}greatest({{ happened }}, cast({{ raw(source.arrived) }} as date)){% else %}{{ happened }}{% endif %}
{%- endmacro %}

{# Of a staged fact: it is the latest version of its row. #}
{% macro is_latest(source) -%}
{{ "_superseded_date is null" if source.key else "true" }}
{%- endmacro %}

{# Of a staged fact: it is the version of its row that was known just before the cutoff. #}
{% macro is_known(source, cutoff) -%}
{{ day(source) }} < {{ cutoff }}
{%- if source.arrived %} and _known_date < {{ cutoff }}{% endif %}
{%- if source.key %} and (_superseded_date is null or _superseded_date >= {{ cutoff }}){% endif %}
{%- endmacro %}

{# Of a subscription: it gave service on the last day before `day`. #}
{% macro is_running(day, of="") -%}
{{ of }}start_date < {{ day }} and ({{ of }}end_date is null or {{ of }}end_date >= {{ day }})
{%- endmacro %}

{% macro lookup_joins(links) %}
{% for link in links %}
left join core.dim_{{ link.lookup }} as {{ link.alias }} on {{ link.alias }}.{{ link.key | id }} = {{ link.parent }}
{% endfor %}
{% endmacro %}

{# The number of source rows among some facts. A Spark source's facts each stand for `_row_count` of them. #}
{% macro row_count(source, condition="") -%}
{% set filter = " filter (where " ~ condition ~ ")" if condition else "" %}
{% if source.is_summed %}coalesce(sum(_row_count){{ filter }}, 0)::bigint{% else %}count(*){{ filter }}{% endif %}
{%- endmacro %}

{# The `count` or `max` of a measure over the source rows behind some facts. #}
{% macro over_rows(aggregate, source, measure) -%}
{% if source.is_summed %}
{{ "sum" if aggregate == "count" else "max" }}({{ ("_" ~ measure.name ~ "_" ~ aggregate) | id }})
{%- else %}
{{ aggregate }}({{ measure.sql }})
{%- endif %}
{%- endmacro %}

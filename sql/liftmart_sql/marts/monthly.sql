{% from "macros/activity.sql" import totals %}
-- One row per customer and month with {{ source.name }}: the totals that features are made of.
{% set month = "date_trunc('month', event_date)::date" %}
{% set wanted %}
event_date >= {{ parts[0] | day }} and {{ month }} in ({{ parts | map("day") | join(", ") }})
{%- endset %}
{{ totals(source, shape, shares, month, wanted, versions=source.can_be_revised) }}

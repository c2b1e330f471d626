{% from "macros/sources.sql" import lookup_joins, row_count %}
{% from "macros/subscribers.sql" import as_of, exact %}
{% set money = moneys[source.name] %}
-- One row per customer and month with {{ source.name }} before the day up to which it is complete.
select
    facts.customer_id,
    date_trunc('month', facts.event_date)::date as month, -- The first day of the month.
    {{ row_count(source) }} as event_count, -- The number of rows.
    bit_count(bit_or(1::uinteger << day(facts.event_date)::uinteger))::integer as day_count, -- The number of days with any.
    min(facts.event_date) as first_date, -- The first active day.
    max(facts.event_date) as last_date, -- The last active day.
{% if money %}
    coalesce(sum({{ exact(money, money_type) }}), 0) as amount -- The sum of {{ money.field.header | comment }}.
{% else %}
    null::{{ money_type }} as amount -- Null, as the source has no measure of money.
{% endif %}
from core.fct_{{ source.name }} as facts
{{ lookup_joins(links) -}}
where facts.customer_id <> {{ UNKNOWN }}
    and facts.event_date >= {{ parts[0] | day }}
    and facts.event_date < {{ as_of([source]) }}
    and date_trunc('month', facts.event_date)::date in ({{ parts | map("day") | join(", ") }})
group by all

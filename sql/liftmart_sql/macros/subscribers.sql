{# The day up to which every one of these sources is complete. #}
{% macro as_of(sources) -%}
(select min(as_of_date) from core.coverage where source in ({{ sources | map(attribute="name") | map("text") | join(", ") }}))
{%- endmacro %}

{# An amount as a decimal, so that its sums are exact in any order. A float too large for one, such as 9.99e99, stands
   for a blank, as infinity does. #}
{% macro exact(money, money_type) -%}
{% if not money %}null::{{ money_type }}
{%- elif money.field.type in ("FLOAT", "DOUBLE") %}(case when abs({{ money.sql }}) < 1e20 then {{ money.sql }} end)::{{ money_type }}
{%- else %}{{ money.sql }}::{{ money_type }}{% endif %}
{%- endmacro %}

{% macro per_customer(amount, customers) -%}
({{ amount }} / nullif({{ customers }}, 0))::decimal(38, 2)
{%- endmacro %}

{# The bridges' whole months, after one that holds everything earlier and so gives the first opening. #}
{% macro bridge_months() %}
select
    unnest(generate_series(
        date_trunc('month', first_date) - interval 1 month, date_trunc('month', as_of_date) - interval 1 month, interval 1 month
    ))::date as month,
    month < date_trunc('month', first_date) as is_earlier,
    coalesce(month < ends_known_date, false) as is_survivors_only,
    month + interval 1 month <= settled_date + 1 as is_settled
from marts.subscriber_coverage
{% endmacro %}

{# One row per customer and month in which anything moved, with their state at each end of it. #}
{% macro customer_months() %}
select
    customer_id,
    greatest(
        date_trunc('month', movement_date),
        (select date_trunc('month', first_date) - interval 1 month from marts.subscriber_coverage)
    )::date as month,
    arg_min(running_count - count_change, movement_date) > 0 as was_running,
    arg_max(running_count, movement_date) > 0 as is_running,
    arg_min(recurring_amount - amount_change, movement_date) as opening_amount,
    arg_max(recurring_amount, movement_date) as closing_amount,
    count(*) filter (where movement = 'new') as new,
    count(*) filter (where movement = 'reactivated') as reactivated,
    count(*) filter (where movement = 'churned') as churned,
    -- A short gap shows only where it spans a month's end.
    arg_min(movement, movement_date) = 'resumed' as is_resumed,
    arg_max(movement, movement_date) = 'paused' as is_paused
from marts.subscriber_movements
group by customer_id, month
{% endmacro %}

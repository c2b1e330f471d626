{% from "macros/sources.sql" import lookup_joins %}
{% from "macros/subscribers.sql" import as_of %}
-- One row per customer, with their current attributes{{ ", tenure, value and activity" if subscriptions or events }}.
-- key: customer_id
select
    customer.customer_id, -- The customer's id, as text.
{% for attribute in described.attributes %}
    {{ attribute.sql }} as {{ attribute.name | id }}, -- {{ attribute.field.header | comment }}
{% endfor %}
{% if subscriptions %}
    spells.first_date as {{ named("first_date") }}, -- The first day of their first subscription.
    spells.tenure_days as {{ named("tenure_days") }}, -- Days of service so far, over all their spells.
    coalesce(latest.running_count > 0, false) as {{ named("is_subscribed") }}, -- They had service on the last day of the data.
    case when latest.running_count = 0 then latest.movement_date end as {{ named("churn_date") }}, -- The first day without service, unless they came back.
    {% if subscriptions | selectattr("amount") | list %}
    coalesce(latest.recurring_amount, 0) as {{ named("recurring_amount") }}, -- Their current price for a month.
    {% endif %}
{% elif events %}
    {% set first_date %}least({% for source in events %}rfm_{{ source.name }}.first_date{{ ", " if not loop.last }}{% endfor %}){% endset %}
    {{ first_date }} as {{ named("first_date") }}, -- The day of their first event.
    ((select max(as_of_date) from core.coverage) - {{ first_date }})::integer as {{ named("tenure_days") }}, -- Days since their first event.
{% endif %}
{% for source in events %}
    {% set name, rfm = source.name, "rfm_" ~ source.name %}
    coalesce({{ rfm }}.event_count, 0) as {{ named(name ~ "_count") }}, -- The number of their rows in {{ name }}.
    {{ rfm }}.last_date as {{ named(name ~ "_last_date") }}, -- Their last day with {{ name }}.
    {{ rfm }}.recency_days as {{ named(name ~ "_recency_days") }}, -- Days since their last {{ name }}.
    {% if moneys[name] %}
    coalesce({{ rfm }}.monetary, 0) as {{ named(name ~ "_" ~ moneys[name].name) }}, -- Their total {{ moneys[name].name | comment }} in {{ name }}.
    case when not {{ rfm }}.is_scheduled then {{ rfm }}.segment end as {{ named(name ~ "_segment") }}, -- Their RFM segment in {{ name }}, unless its rows come on a schedule.
    {% endif %}
{% endfor %}
{% for source in contacts %}
    coalesce(contacts_{{ source.name }}.contact_count, 0) as {{ named(source.name ~ "_count") }}, -- The times that {{ source.name }} contacted them.
    contacts_{{ source.name }}.last_date as {{ named(source.name ~ "_last_date") }}, -- The last day on which {{ source.name }} contacted them.
{% endfor %}
from core.dim_customer as customer
{{ lookup_joins(described.links) -}}
{% if subscriptions %}
left join (
    select
        customer_id,
        min(start_date) as first_date,
        sum(coalesce(end_date, {{ as_of(subscriptions) }}) - start_date)::integer as tenure_days
    from marts.subscriber_spells
    group by customer_id
) as spells on spells.customer_id = customer.customer_id
left join (
    select customer_id, arg_max(columns(['movement_date', 'running_count', 'recurring_amount']), movement_date)
    from marts.subscriber_movements
    group by customer_id
) as latest on latest.customer_id = customer.customer_id
{% endif %}
{% for source in events %}
left join marts.rfm as rfm_{{ source.name }}
    on rfm_{{ source.name }}.customer_id = customer.customer_id and rfm_{{ source.name }}.source = {{ source.name | text }}
{% endfor %}
{% for source in contacts %}
left join (
    select customer_id, count(*) as contact_count, max(event_date) as last_date
    from core.fct_{{ source.name }}
    where not is_control and event_date < {{ as_of([source]) }}
    group by customer_id
) as contacts_{{ source.name }} on contacts_{{ source.name }}.customer_id = customer.customer_id
{% endfor %}
where customer.is_current and not customer.is_unknown
order by customer.customer_id

{% from "macros/sources.sql" import lookup_joins %}
-- One row per customer, with their current attributes.
-- key: customer_id
select
    customer.customer_id,
{% for attribute in described.attributes %}
    {{ attribute.sql }} as {{ attribute.name | id }}, -- {{ attribute.field.header | comment }}
{% endfor %}
from core.dim_customer as customer
{{ lookup_joins(described.links) -}}
where customer.is_current and not customer.is_unknown
order by customer.customer_id

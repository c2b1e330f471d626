{% from "macros/sources.sql" import is_latest %}
{% set noun = {"events": "event", "subscriptions": "subscription", "contacts": "contact"}[source.role] %}
{% if source.is_summed %}
-- The totals of {{ source.name }} by customer, day and category, from Spark. A measure holds its sum. {{ source.description | comment }}
{% else %}
-- One row per {{ noun }} in {{ source.name }}. {{ source.description | comment }}
{% endif %}
select
    customer_id, -- The customer, or Unknown where the source names none.
{% if source.role == "subscriptions" %}
    start_date, -- The first day of service.
    end_date, -- The first day without service, or null while it runs.
    {% if source.amount %}
    recurring_amount, -- The price for a month.
    {% endif %}
{% else %}
    event_date, -- The day on which it happened, in the project's time zone.
{% endif %}
{% if source.role == "contacts" %}
    campaign, -- The campaign's name.
    arm, -- The group that the customer was assigned to.
    is_control, -- The customer was held out, and not contacted.
{% endif %}
{% for field in fields %}
    {% if field.name in keys %}
    coalesce({{ field.name | id }}::varchar, {{ UNKNOWN }}) as {{ field.name | id }}, -- {{ field.header | comment }}
    {% else %}
    {{ field.name | id }}, -- {{ field.header | comment }}
    {% endif %}
{% endfor %}
{% if source.is_summed %}
    _row_count, -- The number of source rows in these totals.
    {% for field in fields if field.is_number %}
    {{ ("_" ~ field.name ~ "_count") | id }}, -- How many of them have {{ field.header | comment }}.
    {% endfor %}
    _load_id -- The month, as a number such as 202603.
{% else %}
    _load_id, -- The row of meta.loads that brought it.
    _file, -- The file that it came from.
    _line -- Its line in that file.
{% endif %}
from staging.{{ source.name }}
where _load_id in ({{ parts | join(", ") }}) and {{ is_latest(source) }}

{% from "macros/sources.sql" import customer_id, day %}
-- One row per customer, with their real id and their latest personal values. Private.
select
    customer.customer_id,
    {{ "ids.real_id" if id_fields else "customer.customer_id" }} as real_id,
{% for name, fields in personal.items() %}
    coalesce({% for field in fields %}from_{{ field.source }}.{{ field.name | id }}::varchar{{ ", " if not loop.last }}{% endfor %}) as {{ name | id }},
{% endfor %}
from marts.customer_360 as customer
{% if id_fields %}
left join (
    select distinct real_id from (
    {% for field in id_fields %}
        select {{ field.name | id }} as real_id from staging.{{ field.source }}{{ " union all" if not loop.last }}
    {% endfor %}
    )
) as ids on {{ customer_id("ids.real_id", true) }} = customer.customer_id
{% endif %}
{% for source, fields in holders %}
{% set time = day(source) if source.is_fact else "_extracted_at" if source.time else "0" %}
left join (
    select
        customer_id,
    {% for field in fields %}
        {# A customer file that blanks a value withdraws it. An event that lacks one says nothing. #}
        {{ "arg_max" if source.is_fact else "arg_max_null" }}({{ field.name | id }}, ({{ time }}, _load_id, _line)) as {{ field.name | id }},
    {% endfor %}
    from staging.{{ source.name }}
    group by customer_id
) as from_{{ source.name }} on from_{{ source.name }}.customer_id = customer.customer_id
{% endfor %}

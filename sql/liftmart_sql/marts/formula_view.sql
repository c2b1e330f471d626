{% from "macros/targets.sql" import current_customers %}
select
    customer_id,
    cutoff_date,
{% for name, expression in columns.items() %}
    {{ expression }} as {{ name | id }},
{% endfor %}
{{ current_customers(target) if is_current else "from marts.candidates_" ~ target.name }}

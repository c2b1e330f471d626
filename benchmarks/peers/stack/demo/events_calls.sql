select
    customer_id,
    called_at::timestamp as happened_at,
{% for reason in ('fault', 'question', 'complaint', 'billing') %}
    reason = '{{ reason }}' as is_{{ reason }},
{% endfor %}
from loaded.calls
where customer_id is not null

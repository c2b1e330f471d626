select
    customer_id,
    visited_at::timestamp as happened_at,
{% for page in ('account', 'shop', 'help', 'leaving') %}
    page = '{{ page }}' as is_{{ page }},
{% endfor %}
from loaded.visits
where customer_id is not null

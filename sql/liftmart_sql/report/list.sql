-- The size of a target's list and, where its label is a column, how many on it have a known outcome.
select
    count(*) as customer_count,
    count(*) filter (where decile = 1) as top_count,
    {{ "count(labels.label)" if has_labels else "0" }} as known_count
from marts.scores
{% if has_labels %}
left join marts.{{ ("labels_" ~ target) | id }} as labels using (customer_id)
{% endif %}
where target = {{ target | text }}

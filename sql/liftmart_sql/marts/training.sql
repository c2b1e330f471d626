-- One row per customer{{ " and cutoff" if target.is_dated }} with a known label for {{ target.name }}, and the features that the models get.
-- key: customer_id{{ ", cutoff_date" if target.is_dated }}
{% if target.is_dated %}
-- kind: view
{% endif %}
select
    labels.customer_id,
    labels.cutoff_date,
    labels.label,
{% for feature in features %}
    candidates.{{ feature | id }},
{% endfor %}
from marts.labels_{{ target.name }} as labels
inner join marts.candidates_{{ target.name }} as candidates
    on candidates.customer_id = labels.customer_id
{% if target.is_dated %}
    and candidates.cutoff_date = labels.cutoff_date
{% else %}
order by labels.customer_id
{% endif %}

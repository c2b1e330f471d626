-- One row per customer{{ " and cutoff" if target.is_dated }} of {{ target.name }} whose value is known.
select
    customer_id,
    candidates.cutoff_date,
    {{ table }}.{{ column | id }}::double * {{ target.economics.value_factor }} as value -- What the customer is worth, from {{ column | comment }}.
from marts.candidates_{{ target.name }} as candidates
{% if table == "customer_360" %}
inner join marts.customer_360 using (customer_id)
{% endif %}
where isfinite({{ table }}.{{ column | id }}::double)

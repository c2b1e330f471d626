{% from "macros/campaigns.sql" import with_value %}
-- The customers whom a campaign for {{ target.name }} could take.
select
    scores.customer_id,
    people.real_id,
    scores.rank,
    scores.score,
    scores.value,
    {{ "uplifts.uplift" if has_uplift else "null::double" }} as uplift,
    {{ "null" if target.is_dated else "labels.label" }}::double as first_label
from ({{ with_value(target, "select * from marts.scores where target = " ~ target.name | text) }}) as scores
left join people using (customer_id)
{% if has_uplift %}
left join marts.uplift_scores as uplifts on uplifts.target = scores.target and uplifts.customer_id = scores.customer_id
{% endif %}
{% if not target.is_dated %}
left join marts.labels_{{ target.name }} as labels on labels.customer_id = scores.customer_id
{% endif %}

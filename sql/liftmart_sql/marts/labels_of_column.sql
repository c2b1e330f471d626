{% set value = column.name | id %}
-- One row per customer whose {{ column.field.header | comment }} is known.
select
    customer_id,
    null::date as cutoff_date, -- Null, as this target has no cutoffs.
{% if positives is none %}
    {{ value }}::double as label -- {{ column.field.header | comment }}
{% else %}
    ({{ value }}::varchar in ({{ positives | map("text") | join(", ") }}))::integer as label -- 1 where {{ column.field.header | comment }} is {{ positives[0] | comment }}.
{% endif %}
from marts.customer_360
where trim({{ value }}::varchar) not in (''{% for text in unknown %}, {{ text | trim | text }}{% endfor %})

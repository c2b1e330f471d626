-- A {{ "key" if source.role == "lookup" else "customer" }} that {{ source.name }} lists twice must have the same values both times.
{% if source.role == "customers" and not source.time %}
-- Remove the wrong row or, if these are extracts of different dates, set sources.{{ source.name }}.time.
{% else %}
-- Remove the wrong row.
{% endif %}
select
    {{ identity | map("id") | join(", ") }},
    string_agg(_file || ' line ' || _line, ' and ' order by _file, _line) as found_at
from staging.{{ source.name }}
semi join (
    select {{ identity | map("id") | join(", ") }}
    from staging.{{ source.name }}
    group by all
    having min(_content) <> max(_content)
) using ({{ identity | map("id") | join(", ") }})
group by all

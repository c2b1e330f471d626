{% from "macros/profile.sql" import number %}
-- One row per column and distinct value, the missing one too. Nearly every figure is worked out from these.
{% for column in columns %}
{% set name = "c" ~ column.position %}
select
    {{ column.position }} as position,
    {{ "nullif(" ~ number(column, name) ~ ", 'nan')" if column.is_float else number(column, name) }} as number,
    {% if column.kind in ("category", "boolean") %}
    {{ name }}::varchar as text,
    {% elif column.kind == "number" and not column.is_float %}
    if(abs({{ name }}::double) > 9e15, {{ name }}::varchar, null) as text, -- A double would lose its last digits.
    {% else %}
    null::varchar as text,
    {% endif %}
    count(*) as n,
    {% if has_label %}
    count(label) as label_count,
    sum(label) as label_sum
    {% else %}
    null::bigint as label_count,
    null::double as label_sum
    {% endif %}
from profile_rows
group by {{ name }}
{{ "union all" if not loop.last }}
{% endfor %}

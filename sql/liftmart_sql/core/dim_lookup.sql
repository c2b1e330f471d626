-- One row per key of {{ source.name }}. A key that is used but not listed gets a row of Unknown values, so that
-- a join keeps totals whole. {{ source.description | comment }}
with listed as (
    select * from staging.{{ source.name }}
    qualify row_number() over (partition by {{ key.name | id }} order by _file, _line) = 1
),

used as (
    select null::varchar as member where false
{% for user, field in users %}
    union
    {% if user.is_fact %}
    select {{ field.name | id }} from core.fct_{{ user.name }}
    {% elif user.role == "lookup" %}
    select {{ field.name | id }}::varchar from core.dim_{{ user.name }} where {{ field.name | id }} is not null
    {% else %}
    select {{ field.name | id }}::varchar from staging.{{ user.name }} where {{ field.name | id }} is not null
    {% endif %}
{% endfor %}
)

select
    coalesce(listed.{{ key.name | id }}, used.member) as {{ key.name | id }}, -- {{ key.header | comment }}
{% for field in fields if field != key %}
    {% if field.is_text %}
    if(listed._line is null, {{ UNKNOWN }}, listed.{{ field.name | id }}) as {{ field.name | id }}, -- {{ field.header | comment }}
    {% else %}
    listed.{{ field.name | id }}, -- {{ field.header | comment }}
    {% endif %}
{% endfor %}
    listed._line is null as is_unknown, -- This row stands for facts that name no customer or key.
    listed._file, -- The file that it came from.
    listed._line -- Its line in that file.
from listed
full join used on used.member = listed.{{ key.name | id }}
order by 1

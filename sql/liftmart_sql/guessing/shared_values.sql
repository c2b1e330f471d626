-- How many distinct values two columns have in common, taking 17850.0 for 17850.
select count(*)
from (
{% for column in columns %}
    select regexp_replace(trim({{ column.name | id }}::varchar), '\.0+$', '') from {{ column.relation | id }}
    {{ "intersect" if not loop.last }}
{% endfor %}
) as shared (value)
where value <> ''

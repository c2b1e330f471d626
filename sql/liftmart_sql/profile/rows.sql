-- The rows and columns whose shape is studied. A column that gives only counts is not among them.
select
    {{ subject.label or "null" }}::double as label,
{% for column in columns %}
    {{ column.sql }} as c{{ column.position }},
{% endfor %}
-- A hash picks the same rows at any number of threads, and keeps most of them when more arrive.
from ({{ subject.select(columns, "hash(" ~ subject.row_key ~ ") < " ~ (share * 2 ** 64) | int if share < 1 else "true") }})

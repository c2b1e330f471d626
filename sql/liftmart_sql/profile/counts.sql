{% from "macros/profile.sql" import finite, present %}
-- One row per column, from every row of the table: its counts and, unless it gives only those, its range and spread.
select unnest([
{% for column in columns %}
    {% set number = finite(column, column.sql) %}
    {
        'position': {{ column.position }},
        'count': count({{ present(column, column.sql) }}),
        'distinct_count': count(distinct {{ present(column, column.sql) }}),
        'finite_count': count({{ number }}),
        'min': min({{ number }}),
        'max': max({{ number }}),
        'mean': favg({{ number }}),
        -- DuckDB raises an error where a variance overflows.
        'variance': if(max(abs({{ number }})) < 1e140, var_samp(if(abs({{ number }}) < 1e140, {{ number }}, null)), null)
    },
{% endfor %}
], max_depth := 2)
from {{ subject.rows }}

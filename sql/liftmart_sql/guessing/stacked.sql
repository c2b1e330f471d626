-- The rows of several files of one shape.
create or replace temp view {{ name | id }} as
{% for table in tables %}
select * exclude (_line) from {{ table | id }}
{{ "union all by name" if not loop.last }}
{% endfor %}

{# Written for DuckDB like every other file, and run on Spark through sqlglot. #}
{% macro cell(column) %}nullif(trim(cast({{ column.name | id }} as varchar)), ''){% endmacro %}
{% macro typed(column) %}
{% if column.kind == "id" %}
regexp_replace({{ cell(column) }}, '^(-?[0-9]+)[.]0+$', '$1', 'g')
{%- elif column.kind == "text" %}
{{ cell(column) }}
{%- elif not column.is_text %}
{{ column.name | id }}
{%- elif column.kind == "time" and column.date_format %}
try_strptime({{ cell(column) }}, {{ column.date_format | text }})
{%- elif column.kind == "time" %}
case when regexp_matches({{ cell(column) }}, '^[0-9]{4}-[0-9]{2}-[0-9]{2}') then try_cast({{ cell(column) }} as timestamptz) end
{%- elif column.kind == "number" %}
case when regexp_matches({{ cell(column) }}, '^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$') then try_cast({{ cell(column) }} as double) end
{%- else %}
case when regexp_matches({{ cell(column) }}, '^[-+]?[0-9]{0,12}([.][0-9]{0,6}0*)?$') then try_cast({{ cell(column) }} as decimal(18, 6)) end
{%- endif %}
{% endmacro %}
-- Each row of a Spark source with its columns typed, and the first column, if any, that cannot be read.
select
{% for column in columns %}
    {{ typed(column) }} as {{ column.name | id }},
{% endfor %}
    case
        when _is_ragged then 'the number of fields'
{% for column in columns if column.kind not in ("id", "text") %}
        when {{ typed(column) }} is null
    {% if not column.is_required %}
            and lower(coalesce({{ cell(column) }}, 'na')) not in ({{ markers | map("text") | join(", ") }})
    {% endif %}
            then {{ column.header | text }}
{% endfor %}
    end as _fault,
    _load_id,
    _file,
    _line
from spark.cells

{# A column's values, with NaN as missing. #}
{% macro present(column, name) -%}
{{ "nullif(" ~ name ~ ", 'nan')" if column.is_float else name }}
{%- endmacro %}

{# A value on a line: itself, 0 or 1, or days since 1970. #}
{% macro number(column, name) -%}
{% if column.kind == "date" -%}
if(isinf({{ name }}), 'infinity'::double, epoch({{ name }}::timestamp) / 86400)
{%- elif column.kind in ("number", "boolean") -%}
{{ name }}::double
{%- else -%}
null::double
{%- endif %}
{%- endmacro %}

{# The same, where it is finite. #}
{% macro finite(column, name) -%}
{% if column.is_float or column.kind == "date" -%}
if(isfinite({{ name }}), {{ number(column, name) }}, null)
{%- else -%}
{{ number(column, name) }}
{%- endif %}
{%- endmacro %}

{% macro moment(days) -%}
make_timestamp(round({{ days }} * 86400e6)::bigint)
{%- endmacro %}

{# Results that overflowed, or that divide zero by zero, are undefined. #}
{% macro defined(value) -%}
if(isfinite({{ value }}), {{ value }}, null)
{%- endmacro %}

{# The class of a histogram that holds a value. Division can fall a hair short of an edge, so the edges decide. #}
{% macro class_of(value) -%}
{% set guess = "floor(" ~ value ~ " * down / up)" %}
{{ guess }} + ({{ value }} >= ({{ guess }} + 1) * up / down)::int - ({{ value }} < {{ guess }} * up / down)::int
{%- endmacro %}

{# What the survey and the typing agree on about a row's cells. #}
{% macro trimmed(cell) -%}
nullif(trim({{ cell }}, e' \t\n\r' || chr(160) || chr(8239) || chr(12288)), '')
{%- endmacro %}

{# Files that were joined end to end repeat their header. #}
{% macro repeats_header(extract) -%}
{% if extract.headers | length > 1 and extract.types[:2] == ("VARCHAR", "VARCHAR") %}
coalesce(c1 = {{ extract.headers[1] | text }} and ltrim(c0, chr(65279)) = {{ extract.headers[0] | text }}, false)
{% else %}
false
{% endif %}
{%- endmacro %}

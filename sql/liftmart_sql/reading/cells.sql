{# What the survey and the typing agree on about a row's cells. #}

{# Without white space at its ends, and null if nothing is left. The test first is ten times cheaper than `trim`. #}
{% macro trimmed(cell) -%}
case
    when {{ cell }} between '!' and '~' and not (
        ends_with({{ cell }}, ' ') or ends_with({{ cell }}, chr(9)) or ends_with({{ cell }}, chr(10)) or ends_with({{ cell }}, chr(160))
    ) then {{ cell }}
    else nullif(trim({{ cell }}, e' \t\n\r' || chr(160) || chr(12288)), '')
end
{%- endmacro %}

{# Files that were joined end to end repeat their header. #}
{% macro repeats_header(extract) -%}
{% if extract.headers | length > 1 and extract.types[:2] == ("VARCHAR", "VARCHAR") %}
case when c1 = {{ extract.headers[1] | text }} then ltrim(c0, chr(65279)) is not distinct from {{ extract.headers[0] | text }} else false end
{% else %}
false
{% endif %}
{%- endmacro %}

{# The cells of several extracts, each row with its load and its line. #}
{% for extract, load_id in extracts %}
select
    *,
    {% if not extract.has_lines and extracts | length == 1 %}
    {# Numbering the rows would put the scan on one thread, so that is left to whoever reads them. #}
    -{{ extract.first_line }}::bigint as _line,
    {% elif not extract.has_lines %}
    {{ extract.first_line - 1 }} + row_number() over () as _line,
    {% endif %}
    {{ load_id }}::integer as _load_id
from {{ extract.relation }}
{% if not loop.last %}
union all
{% endif %}
{% endfor %}

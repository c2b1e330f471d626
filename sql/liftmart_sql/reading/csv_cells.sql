{# Every cell of a delimited file as text, with nothing left to DuckDB's sniffer. #}
read_csv(
    {{ path }},
    auto_detect = false,
    header = {{ not line_end }},
    {% if line_end %}
    new_line = '{{ line_end }}',
    {% endif %}
    delim = {{ delimiter | text }},
    quote = '"',
    escape = '"',
    compression = 'none',
    hive_partitioning = false,
    max_line_size = {{ line_bytes }},
    columns = { {% for index in range(width) %}c{{ index }}: 'VARCHAR', {% endfor %} }
)

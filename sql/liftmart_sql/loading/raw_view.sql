-- One row per live row of a source. Each file holds one `_load_id`, so a filter on it skips the others.
create or replace view stage.raw.{{ source | id }} as
select
    {% for column in columns %}
    c{{ loop.index0 }} as {{ column.name | id }},
    {% endfor %}
    _load_id,
    [{{ files | map("text") | join(", ") }}][_file_index + 1] as _file,
    _line
from {{ rows }}

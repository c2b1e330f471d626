-- One row per file, or read of a database table, that was ever loaded.
select
    load_id, -- The facts' _load_id.
    source, -- The source's name.
    file, -- The file, or the database table.
    status, -- active, replaced, duplicate (a copy of another file) or dropped (no longer in the source's path).
    rows_read, -- Always the rows loaded plus the rows rejected.
    rows_loaded, -- The rows that were kept.
    rows_rejected, -- The rows that could not be read. meta.rejects lists them.
    loaded_at, -- In UTC.
    content_hash -- Tells a second copy of a file from a new one.
from history.loads
where source in ({{ config.sources | map("text") | join(", ") }})
{% for source in config.facts if source.is_summed %}
    and source <> {{ source.name | text }}
{% endfor %}
{% for source in config.facts if source.is_summed %}
union all
select null, source, file, 'active', rows_read, rows_read - rows_rejected, rows_rejected, loaded_at, null
from state.spark_loads
where source = {{ source.name | text }}
{% endfor %}
order by load_id

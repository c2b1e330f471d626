{% from "macros/sources.sql" import day, is_latest, row_count %}
-- One row per load of {{ source.name }} and day, with the number of rows that it brought.
select
    _load_id,
    {{ day(source) }} as day, -- The day on which the rows happened.
    {{ row_count(source, is_latest(source)) }} as row_count, -- Rows that no later row replaces.
    count(*) as version_count, -- All rows, replaced ones too.
{% if source.is_summed %}
    bit_xor(_line) as stamp -- Changes when the totals do.
{% elif source.key %}
    bit_xor(hash(_line, _superseded_date)) as stamp -- Changes when a later row replaces one of these.
{% else %}
    0::ubigint as stamp -- Changes when a later row replaces one of these.
{% endif %}
from staging.{{ source.name }}
where _load_id in ({{ parts | join(", ") }})
group by all

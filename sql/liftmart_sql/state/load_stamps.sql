-- One row per live load of a source, with a stamp that changes when later rows replace some of its own.
{% if source.is_summed %}
select _load_id, sum(_line) from raw.{{ source.name }} group by all
{% else %}
select
    load_id,
{% if source.key %}
    (
        select bit_xor(hash(_line, _superseded_date))
        from staging.{{ source.name }}_superseded
        where _load_id = load_id
    ) as stamp
{% else %}
    0 as stamp
{% endif %}
from (select distinct _load_id as load_id from raw.{{ source.name }})
{% endif %}

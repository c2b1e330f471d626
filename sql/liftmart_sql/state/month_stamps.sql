-- One row per month that has rows, with a stamp that changes when they do.
select date_trunc('month', day)::date, bit_xor(hash(_load_id, day, version_count, stamp))
from core.volume_{{ source.name }}
group by all
order by all

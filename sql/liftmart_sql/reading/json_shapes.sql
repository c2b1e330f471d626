-- One row: how many lines a JSON Lines file has, how many are objects, and the keys that any of them has.
with shapes as (
    select json_structure(json) as shape, count(*) as line_count, any_value(json) as example
    from {{ objects }}
    group by shape
),

keys as (
    select count(distinct key) as key_count from (select unnest(json_keys(example)) as key from shapes)
)

select
    sum(line_count),
    sum(line_count) filter (where starts_with(shape, '{')),
    any_value(key_count),
    json_group_structure(case when key_count <= {{ most }} then example end)
from shapes, keys

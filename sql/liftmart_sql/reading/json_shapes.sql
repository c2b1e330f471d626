-- One row: how many lines a JSON Lines file has, how many are objects, and the keys that any of them has.
with shapes as (
    select json_structure(json) as shape, starts_with(json::varchar, '{') as is_object, count(*) as line_count, any_value(json) as example
    from {{ objects }}
    group by shape, is_object
),

keys as (
    select count(distinct key) as key_count from (select unnest(json_keys(example)) as key from shapes)
)

select
    sum(line_count),
    sum(line_count) filter (where is_object),
    any_value(key_count),
    json_group_structure(case when key_count <= {{ most }} then example end)
from shapes, keys

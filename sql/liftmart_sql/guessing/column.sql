-- How full and how varied a column is, with an even sample of its distinct values.
with counted as (
    select trim({{ column | id }}::varchar) as value, count(*) as row_count
    from {{ table | id }}
    group by all
    having value <> ''
)

select
    coalesce(sum(row_count), 0) as filled_count,
    count(*) as distinct_count,
    coalesce(arg_min(value, hash(value), {{ sample_size }}), []) as sample,
    -- Every value is searched, as one address in a column of notes is enough to leak.
    -- Anything beyond ASCII passes for a letter, since `\pL` takes as long to compile as the rest takes to run.
    count(*) filter (
        where contains(value, '@') and regexp_matches(value, '[^\s@]@[^\s@]+\.([A-Za-z]|[^[:ascii:]]){2}')
    ) > 0 as has_email
from counted

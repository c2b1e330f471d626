{% set left, left_column, right, right_column = sides %}
-- The join of {{ left.partition(".")[2] }} to {{ right.partition(".")[2] }} must match at least a tenth of the smaller side's keys.
-- Check that {{ setting }} names the right column, and that both files write the key alike (leading zeros, prefixes).
with left_keys as (select distinct {{ left_column | id }}::varchar as key from {{ left }}),

right_keys as (select distinct {{ right_column | id }}::varchar as key from {{ right }})

select
    count(left_keys.key) as left_key_count,
    count(right_keys.key) as right_key_count,
    count(*) filter (where left_keys.key = right_keys.key) as matched_count
from left_keys
full join right_keys on left_keys.key = right_keys.key
having matched_count < 0.1 * least(left_key_count, right_key_count)

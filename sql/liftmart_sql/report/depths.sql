-- One row per depth from 0% to 100%: the outcome found that far down a model's held-out ranking, for each
-- customer on the whole list. Tied scores share their outcomes pro rata, as in the decile table.
with blocks as (
    select score, sum(weight) as size, sum(weight * actual) as gain
    from evaluation.predictions
    where target = {{ target | text }} and model = {{ model | text }} and weight > 0
    group by score
),

running as (
    select
        size,
        gain,
        coalesce(sum(size) over higher, 0) as size_before,
        coalesce(sum(gain) over higher, 0) as gain_before
    from blocks
    window higher as (order by score desc rows between unbounded preceding and 1 preceding)
),

depths as (
    select depth, total, total * depth / 100 as reached
    from range(101) as percents (depth), (select sum(size) as total from blocks)
)

select depth, (gain_before + gain * (reached - size_before) / size) / total as gain
from depths
asof join running on depths.reached >= running.size_before
order by depth

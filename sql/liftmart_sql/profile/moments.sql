-- One row per studied column: its counts, range and central moments.
with ranges as (
    select
        position,
        sum(n)::bigint as count,
        count(*) as distinct_count,
        coalesce(sum(n) filter (where isfinite(number)), 0)::bigint as finite_count,
        min(number) filter (where isfinite(number)) as min,
        max(number) filter (where isfinite(number)) as max,
        sum(number * n) filter (where isfinite(number)) / finite_count as centre
    from profile_values
    where number is not null or text is not null
    group by position
),

-- A second pass, about a first estimate of the mean. A sum of raw squares would cancel to nothing.
powers as (
    select
        position,
        bool_and(number = floor(number)) as is_whole,
        sum(n * d) as s1,
        sum(n * d * d) as s2,
        sum(n * d * d * d) as s3,
        sum(n * d * d * d * d) as s4
    from (select *, number - centre as d from profile_values inner join ranges using (position))
    where isfinite(number)
    group by position
)

select
    ranges.* exclude (centre),
    is_whole,
    s1 / finite_count as shift,
    if(min = max, min, centre + shift) as mean,
    if(min = max, 0, s2 / finite_count - shift ** 2) as m2,
    s3 / finite_count - 3 * shift * m2 - shift ** 3 as m3,
    s4 / finite_count - 4 * shift * m3 - 6 * shift ** 2 * m2 - shift ** 4 as m4,
    m2 * finite_count / nullif(finite_count - 1, 0) as variance
from ranges
left join powers using (position)

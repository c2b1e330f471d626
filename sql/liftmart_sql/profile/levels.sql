-- One row per value of each column whose values are classes: categories, booleans, and numbers with few values.
select
    position,
    coalesce(text, if(number = floor(number) and abs(number) < 1e16, number::bigint::varchar, number::varchar)) as value,
    number,
    n,
    n / count as share,
    label_count,
    label_sum
from profile_values
inner join profile_moments using (position)
inner join profile_kinds using (position)
where (number is not null or text is not null)
    and (kind in ('category', 'boolean') or (kind = 'number' and distinct_count <= {{ most_classes }}))

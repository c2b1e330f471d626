-- One row per category, boolean or number with few values, and each of its commonest values. A last row holds the rest.
-- key: table_name, column_name, rank
with commonest as (
    select position, unnest(min_by(level, (-n, number, value), {{ most_classes }}), max_depth := 2)
    from (select *, {'value': value, 'number': number, 'n': n, 'label_count': label_count, 'label_sum': label_sum} as level from profile_levels)
    group by position
),

listed as (
    select position, value, number, n, label_count, label_sum from commonest
    union all
    select position, null, null, sum(n), sum(label_count), sum(label_sum)
    from profile_levels
    anti join commonest using (position, value)
    group by position
)

select
    column_name, -- The column.
    row_number() over (partition by position order by value is null, n desc, number, value)::integer as rank, -- 1 is the commonest.
    value, -- The value, as text. Null in the row that holds the rest.
    n::bigint as count, -- Rows with this value.
    n / profile_moments.count as relative_frequency, -- Their share of the values that are not missing.
    label_sum / nullif(label_count, 0) as target_mean, -- The target's rate or mean in these rows.
    value is null as is_other, -- The row holds all the rarer values.
    {{ is_sampled }} as is_sampled -- The counts are those of a sample.
from listed
inner join profile_kinds using (position)
inner join profile_moments using (position)
order by position, rank

{% from "macros/profile.sql" import moment %}
-- One row per column of numbers or dates and class of its histogram, empty classes too.
-- key: table_name, column_name, bin
with edges as (
    select
        position,
        class,
        case when min = max or class < first_class then min else class * up / down end as low,
        case when min = max or class > last_class then max else (class + 1) * up / down end as high
    from (
        select
            *,
            unnest(generate_series(
                (first_class - (min < first_class * up / down)::int)::bigint,
                (last_class + (max >= (last_class + 1) * up / down)::int)::bigint
            )) as class
        from profile_scales
    )
)

select
    column_name, -- The column.
    row_number() over (partition by position order by class)::integer as bin, -- The class, from 1.
    low, -- The class holds the values from this one up. For dates, in days since 1970.
    high, -- It holds the values below this one. A last class that ends at the maximum holds that too.
    {{ moment("if(kind = 'date', low, null)") }} as low_at, -- For dates, low as a time.
    {{ moment("if(kind = 'date', high, null)") }} as high_at, -- For dates, high as a time.
    coalesce(n, 0) as count, -- Values in the class.
    coalesce(n, 0) / finite_count as relative_frequency, -- Its share of the values.
    relative_frequency / nullif(high - low, 0) as density, -- Its share for each unit of width.
    label_sum / nullif(label_count, 0) as target_mean, -- The target's rate or mean in the class.
    {{ is_sampled }} as is_sampled -- The counts are those of a sample.
from edges
left join profile_classes using (position, class)
inner join profile_kinds using (position)
inner join profile_moments using (position)
order by position, bin

-- The bins of the features that tell most about each target, with one feature from each column of a source, as
-- its other windows and aggregates tell the same story. Bins of a handful of customers say nothing.
with firsts as (
    select drivers.target, drivers.feature, feature_rank
    from marts.drivers
    inner join meta.features on features.target = drivers.target and features.feature = drivers.feature
    where bin_number = 1
    qualify row_number() over (partition by drivers.target, source, lower(header) order by feature_rank) = 1
),

chosen as (
    select target, feature from firsts qualify row_number() over (partition by target order by feature_rank) <= {{ most }}
)

select
    target,
    feature,
    description,
    bin,
    min_value,
    max_value,
    customer_count,
    outcome,
    outcome_low,
    outcome_high,
    overall_outcome,
    is_rate
from marts.drivers
inner join chosen using (target, feature)
left join meta.columns on table_name = 'marts.candidates_' || target and column_name = feature
where customer_count >= 5
order by feature_rank, bin_number

-- The largest areas at one level of geography: the finest that fits in the table, or else the coarsest.
with levels as (
    select lookup, level, count(*) as area_count
    from marts.regions
    group by all
    having area_count > 1 and area_count < sum(customer_count) / 2
),

chosen as (
    select * from levels order by area_count > {{ most }}, abs(area_count - {{ most }}), lookup, level limit 1
),

areas as (
    select
        level,
        area,
        area_count,
        customer_count,
        penetration,
        outcome,
        outcome_rate,
        outcome_rate_low,
        outcome_rate_high,
        sum(outcome_count) over () / nullif(sum(base_count) over (), 0) as overall_rate
    from marts.regions
    inner join chosen using (lookup, level)
    qualify row_number() over (order by customer_count desc, area) <= {{ most }}
)

select * from areas order by outcome_rate desc nulls last, customer_count desc, area

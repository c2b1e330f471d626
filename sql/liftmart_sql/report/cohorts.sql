-- The latest cohorts of the source that says most about loyalty: subscriptions, or else what a target watches,
-- or else money.
with chosen as (
    select source, role
    from marts.cohorts
    order by
        role <> 'subscriptions',
        not list_contains([{{ watched | map("text") | join(", ") }}]::varchar[], source),
        measure is null,
        source
    limit 1
)

select source, role, cohort_month, month_number, cohort_size, retention_rate, is_opening_cohort
from marts.cohorts
semi join chosen using (source, role)
-- Everyone has an event in the month of their first.
where retention_rate is not null and (role = 'subscriptions' or month_number > 0)
qualify dense_rank() over (order by cohort_month desc) <= 24 and month_number <= 36
order by cohort_month, month_number

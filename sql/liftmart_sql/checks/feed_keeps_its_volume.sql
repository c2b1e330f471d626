-- Each whole month of {{ source.name }} has at least half the usual number of rows. If a file is cut short,
-- customers look less active than they are.
-- severity: warn
with months as (
    select date_trunc('month', day)::date as month, sum(row_count) as row_count
    from core.volume_{{ source.name }}
    where day < (select date_trunc('month', max(cutoff_date)) from marts.cutoffs)
    group by all
)

select month, row_count, median(row_count) over (order by month rows between 6 preceding and 1 preceding) as usual_count
from months
qualify month >= (select min(cutoff_date) from marts.cutoffs) - interval 12 months
    and usual_count >= 30 and row_count < usual_count / 2

with cutoffs as (
    select unnest(['2011-06-01', '2011-07-01', '2011-08-01', '2011-09-01', '2011-12-10']::date[]) as cutoff_date
)

select customer_id, cutoff_date, (max(ordered_at) < cutoff_date)::integer as label
from cutoffs
inner join {{ ref('fct_orders') }}
    on ordered_at >= cutoff_date - interval 6 months and ordered_at < cutoff_date + interval 3 months
group by customer_id, cutoff_date
having min(ordered_at) < cutoff_date

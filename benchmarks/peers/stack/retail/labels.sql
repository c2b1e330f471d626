with cutoffs as (
    select unnest(['2011-06-01', '2011-07-01', '2011-08-01', '2011-09-01', '2011-12-10']::date[]) as cutoff_date
)

select
    'lapse' as target,
    customer_id,
    cutoff_date,
    cutoff_date + interval 3 months as known_date,
    (max(happened_at) < cutoff_date)::double as label
from cutoffs
inner join {{ ref('events_orders') }}
    on happened_at >= cutoff_date - interval 6 months and happened_at < cutoff_date + interval 3 months
group by customer_id, cutoff_date
having min(happened_at) < cutoff_date

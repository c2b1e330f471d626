with cutoffs as (
    select unnest(generate_series(date '2025-02-01', date '2026-12-01', interval 1 month))::date as cutoff_date
)

select customer_id, cutoff_date, sum(monthly_fee)::double as monthly_fee, min(cutoff_date - start_date) as contract_days
from cutoffs
inner join loaded.contracts on start_date < cutoff_date and coalesce(end_date, date '9999-01-01') >= cutoff_date
group by all

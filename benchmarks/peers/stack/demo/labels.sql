with served as (
    select
        *,
        max(coalesce(end_date, date '9999-01-01')) over (
            partition by customer_id order by start_date rows between unbounded preceding and 1 preceding
        ) as served_until
    from loaded.contracts
),

spells as (
    select customer_id, min(start_date) as start_date, max(coalesce(end_date, date '9999-01-01')) as end_date
    from (
        select *, count_if(start_date >= served_until + 30) over (partition by customer_id order by start_date) as spell
        from served
    )
    group by customer_id, coalesce(spell, 0)
),

cutoffs as (select distinct cutoff_date from {{ ref('subscribed') }}),

{% for name, source, months, first in [('shoppers', 'orders', 3, '2025-12-01'), ('billed', 'invoices', 2, '2025-10-01')] %}
{{ name }} as (
    select customer_id, cutoff_date from {{ ref('subscribed') }} where cutoff_date >= '{{ first }}'
    union
    select customer_id, cutoff_date
    from cutoffs
    inner join {{ ref('events_' ~ source) }}
        on happened_at < cutoff_date and happened_at >= cutoff_date - interval {{ months }} months
    where cutoff_date >= '{{ first }}'
){{ "," if not loop.last }}
{% endfor %}

select
    'churn' as target,
    subscribed.customer_id,
    cutoff_date,
    cutoff_date + interval 2 months + interval 30 days as known_date,
    (end_date < cutoff_date + interval 2 months)::double as label
from {{ ref('subscribed') }} as subscribed
inner join spells on spells.customer_id = subscribed.customer_id and start_date < cutoff_date and end_date >= cutoff_date
union all
select 'response', shoppers.customer_id, cutoff_date, cutoff_date + interval 1 month, (count(happened_at) > 0)::double
from shoppers
left join {{ ref('events_orders') }} as orders
    on orders.customer_id = shoppers.customer_id and date_trunc('month', happened_at) = cutoff_date
group by shoppers.customer_id, cutoff_date
union all
select 'profit', billed.customer_id, cutoff_date, cutoff_date + interval 3 months, coalesce(sum(margin), 0)
from billed
left join (select * from {{ ref('invoices') }} where is_latest) as invoices
    on invoices.customer_id = billed.customer_id
    and invoice_date >= cutoff_date
    and invoice_date < cutoff_date + interval 3 months
group by billed.customer_id, cutoff_date

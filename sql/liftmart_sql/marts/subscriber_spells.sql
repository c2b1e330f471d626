-- One row per customer and unbroken spell of service. Plan changes, overlaps and gaps of under {{ grace }} do not break one.
-- key: customer_id, spell_number
select
    customer_id,
    row_number() over (partition by customer_id order by start_date)::integer as spell_number, -- 1 for their first spell.
    start_date, -- The first day of service.
    end_date -- The first day without service, or null while it runs. A planned end does not count.
from (
    select
        customer_id,
        movement,
        movement_date as start_date,
        lead(movement_date) over (partition by customer_id order by movement_date) as end_date
    from marts.subscriber_movements
    where movement in ('new', 'reactivated', 'churned')
)
where movement <> 'churned'
order by customer_id, start_date

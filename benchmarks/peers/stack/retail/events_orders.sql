select
    customer_id::bigint::varchar as customer_id,
    invoice_date::timestamp as happened_at,
    quantity * unit_price as amount
from loaded.orders
where customer_id is not null

select customer as customer_id, strptime(ordered, '%d/%m/%Y %H:%M') as happened_at, quantity * unit_price as amount
from loaded.orders
where customer is not null

-- Joining attributes to the customers neither drops nor multiplies them.
select customer_count, row_count
from (
    select
        (select count(*) from core.dim_customer where is_current and not is_unknown) as customer_count,
        (select count(*) from marts.customer_360) as row_count
)
where customer_count <> row_count

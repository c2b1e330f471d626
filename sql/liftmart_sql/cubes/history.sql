{# The versions of each customer. The first also describes the days before the first extract. #}
(
    select * replace (
        if(valid_from = min(valid_from) over (partition by customer_id), date '-infinity', valid_from) as valid_from,
        coalesce(valid_to, date 'infinity') as valid_to
    )
    from core.dim_customer
)
